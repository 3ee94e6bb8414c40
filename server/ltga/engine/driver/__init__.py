"""Checks a run's problem and settings, assembles its search, drives it, reports and saves."""
