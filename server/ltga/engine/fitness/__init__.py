"""Where a fitness comes from: terms, a compiled function, or something outside the kernels."""
