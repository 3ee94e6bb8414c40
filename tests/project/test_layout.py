import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# What each package may import, beside itself and core.
MAY_IMPORT = {
    "core": set(),
    "client": {"v1", "grpc"},
    "engine": {"numba"},
    "plugins": {"engine", "numba"},
    "experiments": {"engine", "numba"},
    "server": {"client", "engine", "v1", "grpc", "numba"},
    "cli": {"client", "engine", "experiments", "server"},
}
PACKAGES = [path for path in sorted(ROOT.glob("[csp]*/ltga/*/")) if list(path.rglob("*.py"))]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                top, *rest = (prefix + alias.name).split(".")
                if top in ("ltga", "grpc", "numba"):
                    yield rest[0] if top == "ltga" else top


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
