"""What the server keeps on disk."""

from ltga.server.store.labels import Selection
from ltga.server.store.store import Store, Unfinished

__all__ = ["Selection", "Store", "Unfinished"]
