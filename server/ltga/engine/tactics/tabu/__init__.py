"""Tabu search on a dense problem over bits (Glover, Kochenberger and Alidaee, 1998)."""
