import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ltga.engine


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


def cache_folder_of_annealing(copy):
    code = "from ltga.engine.search.moves.anneal import anneal; print(anneal.stats.cache_path)"
    environment = {**os.environ, "PYTHONPATH": str(copy)}
    return subprocess.check_output([sys.executable, "-c", code], env=environment)


@pytest.mark.slow
def test_an_edit_to_anything_that_a_kernel_imports_gives_it_another_cache(tmp_path):
    engine = shutil.copytree(Path(ltga.engine.__file__).parent, tmp_path / "ltga" / "engine")
    folders = [cache_folder_of_annealing(tmp_path)]
    for name in ("kernels/intrinsics", "kernels/vectors", "kernels/arrays", "driver/resolve"):
        with (engine / f"{name}.py").open("a") as file:
            file.write("# edited\n")
        folders.append(cache_folder_of_annealing(tmp_path))
    assert len(set(folders)) == 4
    assert folders[-1] == folders[-2]
