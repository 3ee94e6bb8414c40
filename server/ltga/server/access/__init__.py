"""Who may call the server, and what each caller may do."""

from ltga.client.token_file import Role
from ltga.server.access.caller import Caller, Right
from ltga.server.access.exposure import check_exposure, server_credentials, tls_context
from ltga.server.access.gates import Gate, TokenGate, gate_for
from ltga.server.access.interceptor import Interceptor, current_caller

__all__ = [
    "Caller",
    "Gate",
    "Interceptor",
    "Right",
    "Role",
    "TokenGate",
    "check_exposure",
    "current_caller",
    "gate_for",
    "server_credentials",
    "tls_context",
]
