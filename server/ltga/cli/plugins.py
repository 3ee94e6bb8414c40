import click

from ltga.cli.connection import optional_endpoint_options
from ltga.cli.options import json_option
from ltga.cli.terminal import show, show_table
from ltga.client import Client, Endpoint
from ltga.core.parameter import Parameter
from ltga.core.plugin_info import PluginInfo
from ltga.core.text import json_line

_FILE_USAGE = {"none": "", "optional": " [FILE]", "required": " FILE"}


@click.command()
@json_option
@optional_endpoint_options
def plugins(as_json: bool, endpoint: Endpoint | None) -> None:
    """List the problems and metrics, with their parameters."""
    if endpoint is None:
        from ltga.engine import list_plugins

        listed = list_plugins()
    else:
        with Client(endpoint) as client:
            listed = client.plugins()
    if as_json:
        show(json_line(listed))
        return
    for plugin in listed:
        _show_plugin(plugin)


def _show_plugin(plugin: PluginInfo) -> None:
    origin = "" if plugin.distribution == "ltga" else f"  (from {plugin.distribution})"
    show(f"{plugin.kind} {plugin.name}{_FILE_USAGE[plugin.instance]}{origin}")
    show(f"  cannot be used: {plugin.error}" if plugin.error else f"  {plugin.description}")
    show_table([[each.name, _explained(each)] for each in plugin.parameters], indent="    ")
    show("")


def _explained(parameter: Parameter) -> str:
    default = "" if parameter.default is None else f"; default {json_line(parameter.default)}"
    need = "; required" if parameter.required else default
    return f"{parameter.description} ({parameter.allowed}{need})"
