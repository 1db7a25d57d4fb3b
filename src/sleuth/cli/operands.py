"""Commands that take files of their own before `-- CMD`."""

import click


class WithOperands(click.Command):
    """Options and files may come in any order. The files arrive as `operands`, and what follows `--` as `command`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:at])
        ctx.params["operands"] = ctx.params.get("command") or ()
        ctx.params["command"] = tuple(args[at + 1 :]) if at < len(args) else None
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [self.options_metavar or ""]
