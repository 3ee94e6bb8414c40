"""Solves a problem with terms outright, by bucket elimination (Dechter, 1999)."""
