"""A draft is a solution that a kernel changes, tries, and keeps or undoes."""
