"""A missing optional dependency, as one line."""

from importlib.util import find_spec

from ltga.core.errors import LtgaError


def require(user: str, *packages: str) -> None:
    if not all(find_spec(name.replace("-", "_")) for name in packages):
        raise LtgaError(f"{user} needs {' and '.join(packages)}: pip install {' '.join(packages)}")
