"""What algorithms and tactics work with: lanes, their drafts and moves, and populations."""
