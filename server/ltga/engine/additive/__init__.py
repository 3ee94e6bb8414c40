"""The search over terms: partial evaluation, and what only it makes possible."""
