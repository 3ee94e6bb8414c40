import ast
import functools
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# What each package may import, beside itself and core.
MAY_IMPORT = {
    "core": set(),
    "client": {"v1", "grpc"},
    "engine": {"numba"},
    "plugins": {"engine"},
    "experiments": {"engine"},
    "integrations": {"engine"},
    "server": {"client", "engine", "v1", "grpc"},
    "cli": {"client", "engine", "experiments", "server"},
}
PACKAGES = [path for path in sorted(ROOT.glob("[csp]*/ltga/*/")) if list(path.rglob("*.py"))]


# From the bottom up. Each imports only from those before it.
ENGINE_LAYERS = [
    "fault",
    "kernels",
    "accounts",
    "linkage",
    "loading",
    "fitness",
    "search",
    "model",
    "tactics",
    "algorithms",
    "driver",
    "embedded",
    "study",
    "warming",
    "with_numba",
    "__init__",
]
ENGINE, CORE = ROOT / "server/ltga/engine", ROOT / "client/ltga/core"
WEB = ROOT / "server/ltga/server/web"


@functools.cache
def nodes_of(path):
    return list(ast.walk(ast.parse(path.read_text())))


def names_imported_by(path):
    for node in nodes_of(path):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name).split(".") for alias in node.names)


def imports_of(path):
    for top, *rest in names_imported_by(path):
        if top in ("ltga", "grpc", "numba"):
            yield rest[0] if top == "ltga" else top


def import_graph(package, depth):
    """Among the package's modules, as paths cut to so many parts."""
    modules = {
        path.relative_to(package).with_suffix("").parts: path for path in package.rglob("*.py")
    }
    graph = {}
    for module, path in modules.items():
        inner = [name[2:] for name in names_imported_by(path) if name[:2] == ["ltga", package.name]]
        used = modules.keys() & {tuple(name[: i + 1]) for name in inner for i in range(len(name))}
        graph.setdefault(module[:depth], set()).update(other[:depth] for other in used)
    return {module: used - {module} for module, used in graph.items()}


@pytest.mark.parametrize(
    "package", [path for path in PACKAGES if path.name != "v1"], ids=lambda path: path.name
)
def test_imports_point_one_way(package):
    allowed = {package.name, "core", *MAY_IMPORT[package.name]}
    strays = [
        (str(path.relative_to(ROOT)), name)
        for path in package.rglob("*.py")
        for name in imports_of(path)
        if name not in allowed
    ]
    assert strays == []


def test_the_engine_s_layers_import_only_from_below():
    upward = [
        (layer, used)
        for (layer,), uses in import_graph(ENGINE, 1).items()
        for (used,) in uses
        if ENGINE_LAYERS.index(used) > ENGINE_LAYERS.index(layer)
    ]
    assert upward == []


@pytest.mark.parametrize("package", [ENGINE, CORE], ids=lambda path: path.name)
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_no_imports_form_a_cycle(package, depth):
    graph = import_graph(package, depth)
    assert any(graph.values())
    graphlib.TopologicalSorter(graph).prepare()


def test_only_the_kernels_package_touches_numba():
    users = {
        path.relative_to(ENGINE).parts[0]
        for path in ENGINE.rglob("*.py")
        if any(name[0] in ("numba", "llvmlite") for name in names_imported_by(path))
    }
    assert users == {"kernels"}


def test_only_the_page_s_package_needs_its_extra():
    users = {
        path.parent.name
        for package in PACKAGES
        for path in package.rglob("*.py")
        if any(name[0] in ("aiohttp", "plotly") for name in names_imported_by(path))
    }
    assert users == {"web"}
    modules = "ltga.cli.serve, ltga.cli.view, ltga.server.lifecycle"
    code = f"import sys, {modules}; sys.exit('aiohttp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_what_reads_checkpoints_for_the_page_loads_no_server_and_no_numba():
    modules = (f"ltga.server.web.reading.{path.stem}" for path in WEB.glob("reading/[a-z]*.py"))
    loaded = "len({'aiohttp', 'numba', 'ltga.server.runs'} & sys.modules.keys())"
    code = f"import sys, {', '.join(modules)}; sys.exit({loaded})"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_plugins_import_only_the_public_module():
    import ltga.engine

    public = [["ltga", "engine", name] for name in ltga.engine.__all__]
    strays = [
        (path.name, name)
        for path in (ROOT / "plugins").rglob("*.py")
        for name in names_imported_by(path)
        if name[0] == "ltga" and name[1] != "plugins" and name not in public
    ]
    assert strays == []


def test_only_the_ledger_writes_its_fields():
    writes = [
        (path.name, ast.unparse(node))
        for path in ENGINE.rglob("*.py")
        for node in nodes_of(path)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value).endswith(("ledger", "tally")) and path.name != "ledger.py"
    ]
    assert writes == []


def test_the_public_module_is_imported_without_numba():
    code = "import sys; from ltga.engine import Term, solve; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
