"""Evaluations as entries and blocks of them, and as the trials that users see."""
