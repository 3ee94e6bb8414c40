import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


class Ltga:
    """The installed command, run in a scratch folder. The first argument may hold several words."""

    def __init__(self, folder, stack):
        self.folder = folder
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("LTGA_")}
        self._stack = stack

    def start(self, words, *more, **options):
        command = [Path(sys.executable).with_name("ltga"), *words.split(), *map(str, more)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        process = subprocess.Popen(
            command, cwd=self.folder, env=self.environment, text=True, **options
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def __call__(self, words, *more, status=0):
        process = self.start(words, *more)
        stdout, stderr = process.communicate()
        assert process.returncode == status, stderr
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)

    def json(self, words, *more, status=0):
        return json.loads(self(f"{words} --json", *more, status=status).stdout)

    def program(self, answer):
        """The arguments that run a program which answers with this expression of `x` and `n`."""
        (self.folder / "program.py").write_text(
            "import json, sys\n"
            "for n, line in enumerate(sys.stdin):\n"
            "    x = json.loads(line)\n"
            f"    print(json.dumps({answer}), flush=True)\n"
        )
        return "--", sys.executable, "program.py"


@pytest.fixture
def ltga(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Ltga(tmp_path, stack)


@pytest.fixture
def endless():
    """A run that only a limit or a cancel ends."""
    return "spin-glass -p n=900 --max-seconds 3600"
