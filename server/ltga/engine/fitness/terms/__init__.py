"""A sum of terms, checked, and in each form that the search needs."""
