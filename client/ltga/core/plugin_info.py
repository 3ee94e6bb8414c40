"""An installed plugin, as `ltga plugins` and ListPlugins show it."""

from dataclasses import dataclass
from typing import Literal

from ltga.core.parameter import Parameter

PluginKind = Literal["problem", "metric"]
InstanceUse = Literal["none", "optional", "required"]


@dataclass(frozen=True)
class PluginInfo:
    kind: PluginKind
    name: str
    distribution: str
    description: str = ""
    parameters: tuple[Parameter, ...] = ()
    instance: InstanceUse = "none"
    error: str = ""  # why it could not be loaded
