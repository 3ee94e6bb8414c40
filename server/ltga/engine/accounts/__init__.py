"""What a run has spent and found, its clock, and whose turn it is to change them."""
