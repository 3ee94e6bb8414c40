"""What the engine, the server and the client share. Nothing here imports numba or gRPC."""
