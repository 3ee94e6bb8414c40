"""The `ltga` command. Each subcommand has a file, which is imported only when it is used."""

from ltga.cli.app import main

__all__ = ["main"]
