"""Tactics for terms over bits that are clauses or hard constraints."""
