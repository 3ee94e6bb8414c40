"""The built-in metrics, reached only through entry points."""
