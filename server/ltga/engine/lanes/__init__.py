"""Lanes do a search's jobs side by side, and take turns so that timing changes nothing."""
