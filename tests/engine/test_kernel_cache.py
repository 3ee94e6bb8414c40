import os
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_a_damaged_kernel_cache_is_compiled_again(tmp_path):
    code = "from ltga.engine import *; print(solve(load_problem('trap', n=20)).best_fitness)"
    command = [sys.executable, "-c", code]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output(command, env=environment) == b"20.0\n"
    files = list(tmp_path.rglob("*.nb?"))
    assert files
    for number, file in enumerate(files):
        file.write_bytes(file.read_bytes()[: 50 * (number % 3)])
    assert subprocess.check_output(command, env=environment) == b"20.0\n"
