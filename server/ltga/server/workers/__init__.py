"""The processes that build problems and search, so that no plugin can harm the server."""
