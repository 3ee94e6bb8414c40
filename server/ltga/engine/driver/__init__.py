"""The one run driver: budgets, stopping, updates and checkpoints."""
