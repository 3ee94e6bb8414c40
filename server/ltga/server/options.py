"""What an operator can set, declared once. The options of `ltga serve` follow these names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from ltga.client.endpoint import DEFAULT_ADDRESS
from ltga.core.declared import convert_fields, declare, parameters_of


@dataclass(frozen=True)
class ServerOptions:
    listen: str = declare(str, "HOST:PORT to listen on; port 0 picks a free one.", DEFAULT_ADDRESS)
    data: str | None = declare(str, "The store's folder. Default: the user's data folder.")

    tls_cert: str | None = declare(str, "A PEM file with the server's certificate chain.")
    tls_key: str | None = declare(str, "A PEM file with the certificate's private key.")
    token_file: str | None = declare(str, "The accepted tokens: lines of TOKEN NAME ROLE.")
    insecure: bool = declare(
        bool, "Admit anyone if there are no tokens, and listen beyond loopback without TLS.", False
    )

    metrics: str | None = declare(str, "HOST:PORT to serve Prometheus metrics on, at /metrics.")

    cores: int | None = declare(int, "Cores for runs; more runs queue. Default: all.", minimum=1)
    memory_mb: int | None = declare(
        int, "Memory for all runs together. Default: 80% of the machine's.", minimum=1
    )
    max_remote_runs: int = declare(int, "Runs at once that use evaluators.", 64, minimum=1)
    max_queued: int = declare(int, "Runs that may wait in the queue.", 10_000, minimum=1)
    max_watchers: int = declare(int, "Streams of updates open at once.", 10_000, minimum=1)
    hang_seconds: float = declare(
        float, "Fail a run whose plugin is silent for this long.", 900.0, minimum=0.1
    )
    stop_seconds: float = declare(
        float, "How long a run may take to stop, on cancel or shutdown.", 5.0, minimum=0
    )
    heartbeat_seconds: float = declare(
        float,
        "How often a silent stream shows a proxy that it is alive.",
        20.0,
        minimum=0.1,
        maximum=3600,
    )

    # For each pool, the EvaluatorServices that the server dials, as `--evaluator` gives them.
    evaluators: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    web: str | None = declare(str, "HOST:PORT to serve the page on. Default: no page.")

    def __post_init__(self) -> None:
        convert_fields(self, SERVER_OPTIONS)

    @property
    def folder(self) -> Path:
        given = platformdirs.user_data_path("ltga") if self.data is None else Path(self.data)
        return given.absolute()


SERVER_OPTIONS = parameters_of(ServerOptions)
