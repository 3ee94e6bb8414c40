"""The built-in problems, each reached through its entry point."""
