"""What the page shows of a checkpoint. Each answer is small, however many trials there are.

These functions run in processes of their own, so that the server's loop never waits for them.
"""
