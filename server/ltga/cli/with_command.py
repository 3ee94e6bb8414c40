"""A click command that takes a program after `--`."""

import click

from ltga.core.errors import SpecError
from ltga.core.evaluator import LANES_PER_EVALUATOR
from ltga.core.limits import MAX_PARALLELISM


class WithCommand(click.Command):
    """Passes what follows `--` as `command`; click alone would take its first word for FILE."""

    allow_extra_args = True  # to refuse them with advice

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:split])
        if rest and not ctx.resilient_parsing:
            ctx.fail(
                f"unexpected argument {rest[0]!r:.80}; a parameter needs -p before it, "
                "and a program needs -- before it"
            )
        ctx.params["command"] = args[split + 1 :]
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


per_candidate_option = click.option(
    "--per-candidate",
    is_flag=True,
    help="Run COMMAND once for each candidate, with each {name} replaced by that variable's value. "
    "Its last line of output is the answer.",
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(1, MAX_PARALLELISM // LANES_PER_EVALUATOR),
    metavar="N",
    help="How many copies of COMMAND run. Default: 1.",
)


def refuse_without_command(**options: object) -> None:
    for name, given in options.items():
        if given:
            raise SpecError(f"--{name.replace('_', '-')} goes only with -- COMMAND")
