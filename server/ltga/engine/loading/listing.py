"""The installed plugins. Those of other packages are imported in a child, which may crash."""

import faulthandler
import json
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import fields, replace
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any, get_args

from ltga.core.errors import SpecError
from ltga.core.parameter import Parameter, Scalar
from ltga.core.plugin_info import PluginInfo, PluginKind
from ltga.core.text import fields_of
from ltga.engine.loading.entry_points import distribution_of, import_plugin, installed

IMPORT_SECONDS = 20.0

Task = tuple[PluginInfo, str]  # what is known without importing, and the entry point's value

_CHILD = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as it; it.child(sys.argv[1])"
_TYPES = {kind.__name__: kind for kind in get_args(Scalar)}


def list_plugins() -> list[PluginInfo]:
    """Every installed plugin. One that cannot be used is listed with the reason."""
    listed: list[PluginInfo] = []
    foreign: dict[int, Task] = {}
    for kind in get_args(PluginKind):
        for name, (used, *rivals) in sorted(installed(kind).items()):
            info = PluginInfo(kind, name, distribution_of(used))
            if info.distribution == "ltga":
                info = _described(info, used.value)
            else:
                foreign[len(listed)] = info, used.value
            taken = f"its name is taken by a plugin of {info.distribution}"
            listed += [
                info,
                *(PluginInfo(kind, name, distribution_of(r), error=taken) for r in rivals),
            ]
    while foreign:
        for place, info in zip(list(foreign), _in_child(list(foreign.values())), strict=False):
            listed[place] = info
            del foreign[place]
    return listed


def _described(info: PluginInfo, value: str) -> PluginInfo:
    try:
        plugin = import_plugin(info.kind, EntryPoint(info.name, value, ""))
    except SpecError as error:
        return replace(info, error=str(error))
    return replace(
        info,
        description=str(plugin.description),
        parameters=tuple(plugin.parameters),
        instance=plugin.instance if info.kind == "problem" else "none",
    )


def _in_child(tasks: list[Task]) -> list[PluginInfo]:
    """As far as the first that ends the child, which is given with the cause."""
    with tempfile.TemporaryDirectory() as folder:
        # A file, since a pipe would stay open in whatever a plugin has started.
        answers = Path(folder, "answers")
        answers.touch()
        status = subprocess.run(
            [sys.executable, "-c", _CHILD, answers, *sys.path],
            input=json.dumps([IMPORT_SECONDS, tasks], default=_plain).encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=False,
        ).returncode
        lines = answers.read_text(errors="replace").splitlines()
    described = [_read(json.loads(line)) for line in lines if line.startswith("{")]
    if len(described) == len(tasks):
        return described
    if len(lines) > len(described):  # the watchdog's traceback
        cause = f"took over {IMPORT_SECONDS:g} s"
    elif status < 0:
        cause = f"crashed Python: {signal.strsignal(-status)} (signal {-status})"
    else:
        cause = f"ended the process, with the exit status {status}"
    info, value = tasks[len(described)]
    return [*described, replace(info, error=f"importing {value} {cause}")]


def child(path: str) -> None:
    seconds, tasks = json.load(sys.stdin)
    with Path(path).open("w") as answers:
        for info, value in tasks:
            # This watchdog needs no GIL, and ends the process even if its parent has gone.
            faulthandler.dump_traceback_later(seconds, exit=True, file=answers)
            line = json.dumps(_described(_read(info), value), default=_plain)
            print(line, file=answers, flush=True)
    os._exit(0)  # without waiting for a plugin's threads


def _plain(value: Any) -> Any:
    """Not a pickle, which could make the parent import a plugin's own classes."""
    if isinstance(value, PluginInfo):
        return fields_of(value)
    if isinstance(value, Parameter):
        return {field.name: getattr(value, field.name) for field in fields(Parameter)}
    if isinstance(value, type):
        return value.__name__
    return value.item() if hasattr(value, "item") else str(value)


def _read(info: dict[str, Any]) -> PluginInfo:
    parameters = (
        Parameter(**each | {"type": _TYPES[each["type"]], "choices": tuple(each["choices"])})
        for each in info["parameters"]
    )
    return replace(PluginInfo(**info), parameters=tuple(parameters))
