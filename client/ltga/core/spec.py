"""A problem as it travels to a server and rests in a store."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ltga.core.parameter import Scalar

STUDY = "study"  # what a server calls the problem "remote" when it is asked and told


@dataclass(frozen=True)
class ProblemSpec:
    plugin: str
    parameters: Mapping[str, Scalar] = field(default_factory=dict)
    instance: bytes | None = field(default=None, repr=False)
    instance_name: str = ""  # for messages, and its extension says how `instance` is compressed
