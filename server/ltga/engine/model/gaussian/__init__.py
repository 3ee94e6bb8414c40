"""A Gaussian process over the evaluations so far, and the candidates that it proposes."""
