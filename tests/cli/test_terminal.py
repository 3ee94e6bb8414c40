import contextlib
import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from rich.console import Console

from ltga.cli.display import OPEN_END, LiveDisplay, PlainLines
from ltga.core.update import Update

HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"
HOSTILE = "\x1b]0;title\x07\x9b2J\r\n[/bold]\u202e"


def read_until(terminal, text=None):
    """Or to the end, which Linux reports as an error."""
    seen = b""
    with contextlib.suppress(OSError):
        while not (text and text.encode() in seen) and (chunk := os.read(terminal, 65536)):
            seen += chunk
    return seen.decode(errors="replace")


def test_a_terminal_gets_a_live_display_and_its_cursor_back(ltga, endless):
    ours, theirs = pty.openpty()
    ltga.environment["TERM"] = "xterm"
    process = ltga.start(f"solve {endless} --json", stderr=theirs)
    os.close(theirs)
    screen = read_until(ours, "generation")
    process.send_signal(signal.SIGINT)
    screen += read_until(ours)
    os.close(ours)
    assert "evaluations" in screen
    assert screen.rindex(SHOW_CURSOR) > screen.rindex(HIDE_CURSOR)
    assert json.load(process.stdout)["stop_reason"] == "cancelled"


def test_plain_lines_are_few_and_say_each_notice_once(capsys):
    lines = PlainLines({"max_seconds": 60})
    for notice in ("compiling", "compiling", "", "compiling"):
        lines(Update(notice=notice))
    for tenth in range(400):
        lines(Update(evaluations=1 + tenth, seconds=tenth / 10, best_fitness=min(tenth, 20)))
    heads = [line.split(",")[0] for line in capsys.readouterr().err.splitlines()]
    assert heads == ["compiling", "best 0", "best 10", "best 20", "best 20"]


@pytest.mark.parametrize("kind", [PlainLines, LiveDisplay])
@pytest.mark.parametrize(
    ("settings", "seconds", "said"),
    [({}, 10, 1), ({"target": 5}, 10, 1), ({}, 2, 0), ({"max_evaluations": 99}, 10, 0)],
)
def test_a_long_run_with_no_limit_says_how_it_will_end(kind, settings, seconds, said, capsys):
    with kind(settings) as display:
        for second in range(seconds):
            display(Update(evaluations=1, seconds=second, best_fitness=1))
        if kind is LiveDisplay:
            Console(stderr=True, width=80).print(display._draw())
    assert capsys.readouterr().err.count(OPEN_END) == said


def test_names_values_and_errors_cannot_drive_the_terminal(ltga):
    variables = {f"name{HOSTILE}": [f"value{HOSTILE}"], "on": "bool"}
    (ltga.folder / "variables.json").write_text(json.dumps(variables))
    program = ltga.program(f"1 if x['on'] else {{'error': {'cause' + HOSTILE!a}}}")
    done = ltga("solve remote variables.json --csv -", *program)
    printed = done.stdout + done.stderr
    for word in ("name", "value", "cause"):
        assert word + r"\x1b]0;title" in printed
    assert printed.replace("\n", "").isprintable()


def test_help_loads_every_command_without_numba():
    script = (
        "import sys, ltga.cli\n"
        "try: ltga.cli.main()\n"
        "finally: print('heavy:', *{'numba', 'rich', 'scipy'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "evaluate" in done.stdout
    assert done.stdout.endswith("heavy:\n")
