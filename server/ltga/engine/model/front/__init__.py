"""Sums of terms that stand in for several objectives, and the search for their front."""
