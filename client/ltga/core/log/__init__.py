"""The evaluation log and the checkpoint file that holds it. Neither depends on the search."""
