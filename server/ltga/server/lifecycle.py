"""Starting a server from its parts, and stopping it so that its runs can resume."""

import asyncio
import contextlib
import errno
import os
import resource
import signal
import socket
from functools import partial

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from ltga.client.endpoint import MAX_MESSAGE_BYTES, host_of, patient_pings
from ltga.core import machine
from ltga.core.errors import LtgaError
from ltga.core.extras import require
from ltga.server import access, web
from ltga.server.access import peers, probes
from ltga.server.execution import Facilities
from ltga.server.log import event, log_to_stderr
from ltga.server.options import ServerOptions
from ltga.server.pools import Pools
from ltga.server.pools.dialling import dialled_endpoint
from ltga.server.runs import Runs
from ltga.server.scheduler import Scheduler
from ltga.server.service import OptimizerService
from ltga.server.store import Store
from ltga.server.study_service import StudyService
from ltga.server.watching import Watchers
from ltga.server.workers.worker_set import WorkerSet, start_fork_server
from ltga.v1 import optimizer_pb2_grpc, study_pb2_grpc

MEMORY_SHARE = 0.8
LAST_CALLS_SECONDS = 0.5

_GRPC_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # Clients may ping.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
    # Or gRPC cancels calls at random when over 1,000 arrive in a burst, as after a restart.
    ("grpc.server.max_pending_requests", 100_000),
    ("grpc.server.max_pending_requests_hard_limit", 100_000),
)


def serve(options: ServerOptions) -> None:
    log_to_stderr()
    for address in filter(None, (options.listen, options.web, options.metrics)):
        access.check_exposure(address, options)
    if options.web:
        web.require_extra()
    if options.metrics:
        require("--metrics", "aiohttp", "prometheus-client")
    _allow_many_connections()
    with contextlib.closing(Store(options.folder)) as store:
        start_fork_server()
        asyncio.run(_serve(options, store))
    event("stopped")


async def _serve(options: ServerOptions, store: Store) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    listening: list[peers.Address] = []
    gate = access.gate_for(options, listening)
    grpc_options = [*_GRPC_OPTIONS, *patient_pings(options.heartbeat_seconds).items()]
    if gate.takes_tokens:
        grpc_options.append(probes.NO_COMPRESSION)
    server = grpc.aio.server(interceptors=[access.Interceptor(gate)], options=grpc_options)
    host, port = host_of(options.listen), _bind(server, options)
    listening += peers.listening_on(port)

    pools = Pools(options.heartbeat_seconds)
    for pool, addresses in options.evaluators.items():
        for evaluator in addresses:
            pools.register(pool, dialled_endpoint(evaluator, options.insecure))
    cores, memory = options.cores or machine.cores(), _memory(options)
    workers = WorkerSet(memory, options.hang_seconds)
    scheduler = Scheduler(cores, options.max_remote_runs, memory)
    facilities = Facilities(store, workers, scheduler, pools, options.stop_seconds)
    runs = Runs(facilities, options.max_queued)
    service = OptimizerService(runs, Watchers(runs, store, options.max_watchers))
    status = await _add_services(server, service, StudyService(runs), pools)

    address, http = f"{host}:{port}", contextlib.AsyncExitStack()
    try:
        await runs.resume()
        await server.start()
        await _serve_http(options, gate, runs, facilities, address, http)
        event("listening", address=address, data=options.folder, cores=cores, pid=os.getpid())
        await stop.wait()
        event("draining", runs=len(runs.live))
    finally:
        await status.enter_graceful_shutdown()
        await runs.drain()
        await http.aclose()
        await pools.close()
        await server.stop(LAST_CALLS_SECONDS)
        await workers.close()


async def _serve_http(
    options: ServerOptions,
    gate: access.Gate,
    runs: Runs,
    facilities: Facilities,
    address: str,
    stack: contextlib.AsyncExitStack,
) -> None:
    tokens = gate if gate.takes_tokens else None
    if options.web:
        from ltga.server.web.served import ServedRuns
        from ltga.server.web.site import serving

        source = ServedRuns(runs, facilities.store, facilities.pools, address)
        event("page served", url=await stack.enter_async_context(serving(options, source, tokens)))
    if options.metrics:
        from ltga.server.web.listening import listening
        from ltga.server.web.metrics import application

        site = listening(options.metrics, options, tokens, partial(application, runs, facilities))
        event("metrics served", url=f"{await stack.enter_async_context(site)}metrics")


def _bind(server: grpc.aio.Server, options: ServerOptions) -> int:
    """Gives the port."""
    credentials = access.server_credentials(options)
    try:
        # gRPC gives no reason for a failure, and is content with one of a name's addresses.
        _check_free(host_of(options.listen), int(options.listen.rpartition(":")[2]))
        if credentials is None:
            return server.add_insecure_port(options.listen)
        return server.add_secure_port(options.listen, credentials)
    except (OSError, RuntimeError, UnicodeError) as error:
        raise LtgaError(f"cannot listen on {options.listen}: {error}") from None


def _check_free(host: str, port: int) -> None:
    for family, *_, address in socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM):
        try:
            socket.create_server(address, family=family).close()
        except OSError as error:
            if error.errno in (errno.EADDRINUSE, errno.EACCES):
                raise OSError(os.strerror(error.errno)) from None


async def _add_services(
    server: grpc.aio.Server, service: OptimizerService, studies: StudyService, pools: Pools
) -> health.aio.HealthServicer:
    optimizer_pb2_grpc.add_OptimizerServiceServicer_to_server(service, server)
    study_pb2_grpc.add_StudyServiceServicer_to_server(studies, server)
    pools.add_to_server(server)
    status = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    names = ["ltga.v1.OptimizerService", "ltga.v1.StudyService", *pools.SERVICE_NAMES]
    for name in names:
        await status.set(name, health_pb2.HealthCheckResponse.SERVING)
    listed = [*names, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(listed, server)
    return status


def _memory(options: ServerOptions) -> int:
    if options.memory_mb is not None:
        return options.memory_mb * 2**20
    return int(machine.memory() * MEMORY_SHARE)


def _allow_many_connections() -> None:
    """The usual soft limit of 1,024 open files is below the limit on watchers."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
