"""Merges many solutions of an Ising model: genetic renormalisation (Houdayer and Martin, 1999)."""
