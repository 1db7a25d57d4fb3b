"""What may come next on a command line. A parameter's metavar says what it takes, so a new flag needs no entry."""

import re
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

import click
from click.shell_completion import CompletionItem, ShellComplete, split_arg_string

from sleuth.cli.operands import WithOperands
from sleuth.codebase.root import root_of
from sleuth.errors import SleuthError

_CURSOR = "\0"
_TAKES_FILES = re.compile(r"\b(?:FILES?|PATHS?|GOOD|BAD|A)\b")
# bash inserts a word unquoted, and a branch's name may hold `;` or `$(`.
_PLAIN_WORD = re.compile(r"[\w./+-]++")
_SHORT_HELP_CHARS = 120


class Kind(StrEnum):
    """The shell itself lists all but words."""

    WORDS = "words"
    FILES = "files"
    FOLDERS = "folders"
    PROGRAMS = "programs"


def complete(root: click.Command, line: str) -> tuple[Kind, list[str]]:
    """`line` ends at the cursor. A word may be followed by a tab and its description."""
    *args, incomplete = [each.removesuffix(_CURSOR) for each in split_arg_string(line + _CURSOR)[1:]] or [""]
    if "--" in args:
        return Kind.PROGRAMS if args.index("--") == len(args) - 1 else Kind.FILES, []
    for command in _commands_named(root, args):
        for parameter in command.params:
            if parameter.type in (click.STRING, click.UNPROCESSED):
                parameter.type = _Completing()
        for inner in command.commands.values() if isinstance(command, click.Group) else ():
            inner.short_help = inner.get_short_help_str(_SHORT_HELP_CHARS)
    items = ShellComplete(root, {}, "sleuth", "").get_completions(args, incomplete)
    if items and items[0].type in tuple(Kind):
        return Kind(items[0].type), []
    return Kind.WORDS, ["\t".join(filter(None, (each.value, _first_sentence(each.help)))) for each in items]


def _commands_named(command: click.Command, args: list[str]) -> Iterator[click.Command]:
    """Only these are imported."""
    for arg in args:
        context = click.Context(command, resilient_parsing=True)
        if isinstance(command, click.Group) and (inner := command.get_command(context, arg)):
            yield (command := inner)


def _first_sentence(text: str | None) -> str:
    return " ".join((text or "").split()).partition(". ")[0].removesuffix(".")


class _Completing(click.types.StringParamType):
    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        if (words := _words(ctx, param)) is not None:
            fitting = (each for each in words if each.lower().startswith(incomplete.lower()))
            return [CompletionItem(each) for each in fitting if _PLAIN_WORD.fullmatch(each)]
        kind = _kind(ctx, param)
        return [CompletionItem(incomplete, type=kind)] if kind else []


def _words(context: click.Context, parameter: click.Parameter) -> list[str] | None:
    if parameter.metavar == "SEV1..SEV4":
        return ["SEV1", "SEV2", "SEV3", "SEV4"]
    if parameter.metavar == "LEVEL":
        return ["trace", "debug", "info", "warning", "error", "fatal"]
    names = _refs if parameter.metavar == "REF" else _cases if _takes_a_case(context, parameter) else None
    try:
        return names(root_of(context.params.get("repo"))) if names else None
    except (SleuthError, OSError):
        return []


def _takes_a_case(context: click.Context, parameter: click.Parameter) -> bool:
    if isinstance(parameter, click.Option):
        return parameter.name == "case"
    if context.info_name == "patterns":
        return context.params.get("words") == ("learn",)
    is_of_a_case = context.parent is not None and context.parent.info_name == "case"
    return is_of_a_case and parameter.name in ("name", "command") and not context.params.get("operands")


def _kind(context: click.Context, parameter: click.Parameter) -> Kind | None:
    takes = parameter.metavar or str(parameter.name).upper()
    if isinstance(parameter, click.Argument) and isinstance(context.command, WithOperands):
        takes = (context.command.options_metavar or "").partition("[OPTIONS]")[0]
    if takes == "DIR":
        return Kind.FOLDERS
    if "-- CMD" in takes:
        return Kind.FILES if context.params.get(str(parameter.name)) else Kind.PROGRAMS
    return Kind.FILES if _TAKES_FILES.search(takes) else None


def _cases(root: Path) -> list[str]:
    from sleuth.case.journal import case_names

    return case_names(root)


def _refs(root: Path) -> list[str]:
    from sleuth.codebase.git import git_text

    listing = ("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/tags", "refs/remotes")
    return (git_text(root, *listing, timeout=2) or "").split()
