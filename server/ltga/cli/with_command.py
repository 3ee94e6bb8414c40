"""A click command that takes a program after `--`."""

import click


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
