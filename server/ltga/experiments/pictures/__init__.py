"""Figures, drawn without pyplot so that no window or global state is involved."""
