"""The command reference. It uses none of click's formatting, which varies with its version and the terminal."""

import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterator

import click

from sleuth.cli.main import cli
from sleuth.cli.operands import WithOperands

Row = tuple[str, str]

_SHARED_FROM = 4
_HEAD = """\
# Commands

`python tools/references.py` writes this page from the commands' own help. See [JSON](json.md) for their output and exit
statuses, and [CI](ci.md) for the formats `sarif` and `github`.

Any length of time may have units: `500ms`, `90s`, `1h30m` or `3d`. Without one, a DURATION is in seconds.
[`sleuth completion`](#sleuth-completion) sets up the Tab key in bash, zsh and fish.
"""


def commands(command: click.Command = cli, path: tuple[str, ...] = ()) -> Iterator[tuple[str, click.Command]]:
    """Each with its name after `sleuth`, as in "case open", in the order of the help."""
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            inner = command.get_command(context, name)
            yield " ".join((*path, name)), inner
            yield from commands(inner, (*path, name))


def options_of(command: click.Command) -> list[click.Option]:
    return [each for each in command.params if isinstance(each, click.Option) and not each.hidden]


def help_of(command: click.Command) -> tuple[list[str], list[str]]:
    """Its paragraphs, and the lines of its examples."""
    prose, *examples = re.split(r"\x08\nExamples?:\n", inspect.cleandoc(command.help or ""))
    block, _, after = "".join(examples).partition("\n\n")
    return [each for each in f"{prose}\n\n{after}".split("\n\n") if each.strip()], textwrap.dedent(block).splitlines()


def command_reference() -> str:
    everything = dict(commands())
    uses = Counter(_row(option) for command in everything.values() for option in options_of(command))
    shared: dict[str, Row] = {}
    for row, count in uses.most_common():
        if count >= _SHARED_FROM and not row[0].startswith("`--format"):
            shared.setdefault(row[0], row)
    index = [(f"[`{name}`](#sleuth-{name})", _text(each.short_help or "")) for name, each in everything.items()]
    parts = [
        _HEAD.strip(),
        _table(("Command", "Does"), [row for row in index if " " not in row[0]]),
        "## Shared options",
        "Each command below lists those that it takes. `--format` chooses the form of the output; the default is text.",
        _table(("Option", "Meaning"), sorted(shared.values())),
        *(part for name, each in everything.items() for part in _section(name, each, set(shared.values()))),
    ]
    return "\n\n".join(parts) + "\n"


def _section(name: str, command: click.Command, shared: set[Row]) -> Iterator[str]:
    paragraphs, examples = help_of(command)
    yield f"{'###' if ' ' in name else '##'} sleuth {name}"
    yield f"`sleuth {name} {_usage(command)}`"
    yield from map(_paragraph, paragraphs)
    yield "\n".join(("```sh", *examples, "```"))
    own, common = [], []
    for option in options_of(command):
        if "--format" in option.opts:
            common.append(_row(option)[0].replace(" ", "\0"))
        elif _row(option) in shared:
            common.append(f"`{option.opts[0]}`")
        else:
            own.append(_row(option))
    if own:
        yield _table(("Option", "Meaning"), own)
    if common:
        yield _wrapped(f"Shared: {', '.join(common)}.")


def _usage(command: click.Command) -> str:
    if isinstance(command, WithOperands):
        return command.options_metavar
    pieces = ["[OPTIONS]"] * bool(options_of(command))
    for each in command.params:
        if isinstance(each, click.Argument):
            word = _takes(each) + "..." * (each.nargs == -1)
            pieces.append(each.metavar or (word if each.required else f"[{word}]"))
    if isinstance(command, click.Group):
        pieces.append("[COMMAND]" if command.invoke_without_command else "COMMAND")
    return " ".join(pieces)


def _takes(parameter: click.Parameter) -> str:
    return "|".join(parameter.type.choices) if isinstance(parameter.type, click.Choice) else parameter.name.upper()


def _row(option: click.Option) -> Row:
    takes = "" if option.is_flag else f" {option.metavar or _takes(option)}"
    names = [f"`{option.opts[0]}{takes}`", *(f"`{each}`" for each in (*option.opts[1:], *option.secondary_opts))]
    meaning = _text(option.help or "")
    if option.metavar and isinstance(option.type, click.Choice):
        meaning += f" One of {', '.join(f'`{each}`' for each in option.type.choices)}."
    return ", ".join(names), meaning


def _paragraph(text: str) -> str:
    text = text.strip("\n")
    return f"```text\n{text[2:]}\n```" if text.startswith("\b\n") else _wrapped(_text(text))


def _text(text: str) -> str:
    """Help is plain text, but for what it sets in backticks."""
    parts = " ".join(text.split()).split("`")
    return "`".join(each if at % 2 else re.sub(r"[*<\[\\~]", r"\\\g<0>", each) for at, each in enumerate(parts))


def _wrapped(text: str) -> str:
    # A lone dash or number at the start of a line would open a list.
    joined = re.sub(r" (?=(?:[-+#>]|\d+[.)]) )", "\0", text)
    return textwrap.fill(joined, 120, break_long_words=False, break_on_hyphens=False).replace("\0", " ")


def _table(headings: Row, rows: list[Row]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (headings, *rows)]
    return "\n".join((lines[0], "|---|---|", *lines[1:]))
