"""Finds Sleuth's command lines in text, and gives them to the real parser without running them."""

import re
import shlex
from itertools import takewhile

import click

from sleuth.cli.main import cli

# Where a shell, a prompt, a workflow's step or a report's advice starts a command.
_START = re.compile(r"""(?:^|\$ |\$\(|[|;] |&& |\b(?:run|next|See|with): )\s*+(?>[A-Z_]+=\S*+ )*+(?=sleuth(?: |$))""")
_OPERATOR = re.compile(r"[|&;<>()]+")


def sleuth_lines(text):
    """The arguments of each."""
    for line in text.replace("\\\n", " ").splitlines():
        for start in _START.finditer(line):
            words = shlex.shlex(re.sub(r" \d(?=>)", " ", line[start.end() :]), posix=True, punctuation_chars=True)
            words.whitespace_split, words.commenters = True, ""
            yield list(takewhile(lambda word: not (_OPERATOR.fullmatch(word) or word == "#"), words))[1:]


def parsed(args):
    """The name of the command that they reach, and its values. Raises as the parser does."""
    command, context, path = cli, None, []
    while True:
        context = command.make_context(path[-1] if path else "sleuth", list(args), parent=context)
        args = [*context._protected_args, *context.args]
        if not (isinstance(command, click.Group) and args):
            return " ".join(path), context.params
        name, command, args = command.resolve_command(context, args)
        path.append(name)


def refusal(args):
    """Why the parser does not take them, or None."""
    try:
        parsed(args)
    except click.exceptions.Exit:
        return None if {"--help", "-h", "--version"} & set(args) else "it exits at once"
    except Exception as error:
        return getattr(error, "message", None) or repr(error)
    return None
