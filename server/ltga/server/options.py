"""What an operator can set, declared once. The options of `ltga serve` follow these names."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import platformdirs

from ltga.client.endpoint import DEFAULT_ADDRESS
from ltga.core.parameter import Parameter, Scalar


def _option(kind: type[Scalar], description: str, default: Any = None, **bounds: Any) -> Any:
    parameter = Parameter("", kind, description, default, **bounds)
    return field(default=default, metadata={"parameter": parameter})


@dataclass(frozen=True)
class ServerOptions:
    listen: str = _option(str, "HOST:PORT to listen on; port 0 picks a free one.", DEFAULT_ADDRESS)
    data: str | None = _option(str, "The store's folder. Default: the user's data folder.")

    tls_cert: str | None = _option(str, "A PEM file with the server's certificate chain.")
    tls_key: str | None = _option(str, "A PEM file with the certificate's private key.")
    token_file: str | None = _option(str, "A file of the accepted tokens, one a line.")
    insecure: bool = _option(bool, "Listen beyond loopback without TLS and tokens.", False)

    cores: int | None = _option(int, "Cores for runs; more runs queue. Default: all.", minimum=1)
    memory_mb: int | None = _option(
        int, "Memory for all runs together. Default: 80% of the machine's.", minimum=1
    )
    max_remote_runs: int = _option(int, "Runs at once that use evaluators.", 64, minimum=1)
    max_queued: int = _option(int, "Runs that may wait in the queue.", 10_000, minimum=1)
    max_watchers: int = _option(int, "Streams of updates open at once.", 10_000, minimum=1)
    hang_seconds: float = _option(
        float, "Fail a run whose plugin is silent for this long.", 900.0, minimum=0.1
    )
    stop_seconds: float = _option(
        float, "How long a run may take to stop, on cancel or shutdown.", 5.0, minimum=0
    )

    # For each pool, the HOST:PORT of the EvaluatorServices that the server dials.
    evaluators: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for parameter in SERVER_OPTIONS:
            given = getattr(self, parameter.name)
            plain = os.fspath(given) if isinstance(given, Path) else given
            value = parameter.default if given is None else parameter.convert(plain)
            object.__setattr__(self, parameter.name, value)

    @property
    def folder(self) -> Path:
        given = platformdirs.user_data_path("ltga") if self.data is None else Path(self.data)
        return given.absolute()


SERVER_OPTIONS: tuple[Parameter, ...] = tuple(
    replace(option.metadata["parameter"], name=option.name)
    for option in fields(ServerOptions)
    if option.metadata
)
