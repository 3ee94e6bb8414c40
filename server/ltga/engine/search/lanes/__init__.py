"""Lanes do a search's tasks side by side, and take turns so that timing changes nothing."""
