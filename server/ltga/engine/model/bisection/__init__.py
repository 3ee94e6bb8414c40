"""Learns a sum of small terms exactly, by probing the function and bisecting."""
