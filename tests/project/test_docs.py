"""Runs the `python` and `sh` blocks of each page, in order, in a scratch folder.

A block with title="NAME" is written to that file. A page's Python blocks share their names.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ADDRESS = re.compile(r"(localhost|127\.0\.0\.1):50051")


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


@cache
def anchors_of(page):
    """As GitHub makes them from the headings."""
    titles = [text for tag, text in pairwise(tokens_of(page)) if tag.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-") for title in titles}


def steps_of(page):
    for block in tokens_of(page):
        if block.type != "fence":
            continue
        if title := re.search(r'title="(.+)"', block.info):
            write = f"_write({title[1]!r}, {block.content!r})"
            yield f"if __name__ == '__main__': {write}"
        elif block.info == "sh":
            run = f"_subprocess.run(['bash', '-e', '-c', {block.content!r}], check=True)"
            yield f"if __name__ == '__main__': {run}"
        elif block.info == "python":
            yield block.content


PREAMBLE = """
import pathlib as _pathlib, subprocess as _subprocess
def _write(name, text):
    _pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    _pathlib.Path(name).write_text(text)
"""


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(steps_of(page))], ids=lambda page: page.name
)
def test_snippets_run(page, tmp_path, request):
    script = "\n".join([PREAMBLE, *steps_of(page)])
    address = free_address()
    if ADDRESS.search(script) and "ltga serve" not in script:
        address = request.getfixturevalue("start_server")().address
    (tmp_path / "_page.py").write_text(ADDRESS.sub(address, script))
    for folder in ("examples", "protos"):
        shutil.copytree(ROOT / folder, tmp_path / folder, symlinks=True)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "XDG_DATA_HOME": str(tmp_path / "data"),
        "LTGA_SERVER": address,
    }
    process = subprocess.Popen(
        [sys.executable, "_page.py"], cwd=tmp_path, env=environment, start_new_session=True
    )
    try:
        assert process.wait() == 0
    finally:
        with suppress(ProcessLookupError):  # whatever the page left in the background
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    inline = [child for token in tokens_of(page) for child in token.children or ()]
    links = [token.attrs.get("href") or token.attrs.get("src") for token in inline if token.attrs]
    for path, _, anchor in (link.partition("#") for link in links if "://" not in link):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
