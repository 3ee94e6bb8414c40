"""A real server in a process of its own, which a test can kill and start again."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

from ltga.client import Client, Endpoint

SERVE = (
    "import json, sys; from ltga.server import ServerOptions, serve; "
    "serve(ServerOptions(**json.loads(sys.argv[1])))"
)
TEST_PLUGINS = Path(__file__).with_name("plugins")
HANG_SECONDS = 900  # never a deadline: it covers compiling every kernel on a busy machine


def wait_until(condition, seconds=HANG_SECONDS):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.01)
    return value


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class ServerProcess:
    """`options` are those of ServerOptions. The port stays the same across restarts."""

    def __init__(self, folder, env=None, **options):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.options = {"listen": "127.0.0.1:0", "data": Path(folder, "data")} | options
        self.data = Path(self.options["data"])
        self.process = None
        self._log = Path(folder, "server.log")
        self._clients = []
        self._env = os.environ | (env or {})
        paths = [str(TEST_PLUGINS), self._env.get("PYTHONPATH")]
        self._env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        for client in self._clients:
            client.close()
        self.kill()

    @property
    def address(self):
        return self.options["listen"]

    @property
    def endpoint(self):
        return Endpoint(self.address)

    def client(self, **keywords):
        self._clients.append(Client(self.address, **{"reconnect_seconds": HANG_SECONDS} | keywords))
        return self._clients[-1]

    def start(self):
        """Raises RuntimeError, with the log, if the server refuses to start."""
        with self._log.open("a") as log:
            seen = len(self.log())
            command = [sys.executable, "-c", SERVE, json.dumps(self.options, default=str)]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=self._env)

        def listening():
            ended = self.process.poll() is not None
            found = re.search(r'listening address="(.*?)"', self.log()[seen:])
            if ended and not found:
                raise RuntimeError(self.log()[seen:])
            return found

        self.options["listen"] = wait_until(listening)[1]
        return self

    def kill(self):
        self.stop(signal.SIGKILL)

    def stop(self, signal_number=signal.SIGTERM):
        """Gives the exit status."""
        self.process.send_signal(signal_number)
        return self.process.wait()

    def log(self):
        return self._log.read_text()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def worker_of(self, run_id):
        """The process that the run last started in."""
        pattern = rf'run started run="{run_id}" pid=(\d+)'
        return psutil.Process(int(wait_until(lambda: re.findall(pattern, self.log()))[-1]))
