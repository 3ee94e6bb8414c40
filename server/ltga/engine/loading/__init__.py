"""The plugins' contracts, and finding and calling plugins."""
