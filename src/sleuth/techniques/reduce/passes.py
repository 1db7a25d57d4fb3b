"""The passes that go by text, and the order of them all."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from sleuth.techniques.reduce import pruning
from sleuth.techniques.reduce.formats import Format
from sleuth.techniques.reduce.search import Search

_MOST_PARTS = 20_000
_MOST_TOKENIZED_BYTES = 200_000
_MOST_SLID, _WIDEST = 200, 3
_STRING = rb""""(?>[^"\\\n]|\\.)*+"|'(?>[^'\\\n]|\\.)*+'|`[^`]*+`"""
_WORDS = rb"[\w\x80-\xff]++|\r\n|[ \t]++|."
_TOKEN, _CODE_TOKEN = re.compile(_WORDS, re.DOTALL), re.compile(_STRING + b"|" + _WORDS, re.DOTALL)
_SPACED_TOKEN = re.compile(rb"(?:%b|[\w\x80-\xff]++|\S)[ \t]*+" % _STRING)
_CHARACTER = re.compile(rb"\r\n|[\xc2-\xf4][\x80-\xbf]{1,3}|.", re.DOTALL)
_CLOSING = {b"(": b")", b"[": b"]", b"{": b"}"}

Pass = Callable[[Search, Format], None]


def lines(search: Search, form: Format) -> None:
    if form.is_text:
        search.sweep(search.data.splitlines(keepends=True), b"".join, form.is_valid)


def blocks(search: Search, form: Format) -> None:
    """For what is too long to take apart by characters, and has no lines to speak of."""
    data = search.data
    if len(data) > _MOST_PARTS and not (form.is_code or form.is_valid):
        size = len(data) // 64
        search.sweep([data[at : at + size] for at in range(0, len(data), size)], b"".join)


def tokens(search: Search, form: Format) -> None:
    data = search.data
    if not form.is_text or len(data) > _MOST_TOKENIZED_BYTES:
        return
    if form.is_code:
        # Code keeps its spacing: it reads better, and each space would cost a run and another round.
        _sweep_spans(search, form, [each.span() for each in _SPACED_TOKEN.finditer(data)])
    else:
        search.sweep(_tokens(data, form), b"".join, form.is_valid)


def characters(search: Search, form: Format) -> None:
    data = search.data
    if len(data) > _MOST_TOKENIZED_BYTES and (form.is_code or not form.is_valid):
        return
    if len(data) > _MOST_TOKENIZED_BYTES:
        _long_words(search, form)
    elif form.is_code:
        _literals(search, form)
    else:
        parts = _CHARACTER.findall(data) if form.is_text else [data[at : at + 1] for at in range(len(data))]
        search.sweep(parts, b"".join, form.is_valid)


def neighbours(search: Search, form: Format) -> None:
    """What can only go together: a few lines or tokens in a row, or a pair of brackets."""
    splits: list[Callable[[bytes], list[bytes]]] = [lambda data: data.splitlines(keepends=True)]
    splits += [] if form.is_shell else [lambda data: _tokens(data, form)]
    for split in splits if form.is_text else ():
        done: int | None = 0
        while done is not None and len(search.data) <= _MOST_PARTS and len(parts := split(search.data)) <= _MOST_SLID:
            done = search.first(_together(parts, done), form.is_valid)


def run_passes(search: Search, form: Format, doing: Callable[[str], None], enough: int = 0) -> None:
    """Until none of them gains anything. A finer group has its turn only once the coarser ones are stuck.

    At `enough` bytes or fewer the finer ones, which take most of the runs, have no turn.
    """
    groups: list[tuple[str, list[Pass]]] = [
        ("structure", [pruning.flatten, pruning.rows_and_columns, pruning.prune, pruning.hoist]),
        ("lines", [lines, blocks]),
        ("tokens", [tokens]),
        ("characters", [characters]),
        ("neighbours", [neighbours]),
    ]
    if form.is_shell:
        # Part of a shell line is another command: `rm -r /tmp/x` holds `rm -r /`.
        groups = [("lines", [lines]), ("neighbours", [neighbours])]
    before = None
    while before != (before := (len(search.data), search.arbiter.state)):
        for name, passes in groups:
            size, is_fine = None, name not in ("structure", "lines")
            if is_fine and enough and len(search.data) <= enough:
                break
            while size != (size := (len(search.data), search.arbiter.state)):
                doing(name)
                for each in passes:
                    each(search, form)
                if is_fine:
                    break


def _tokens(data: bytes, form: Format) -> list[bytes]:
    return (_CODE_TOKEN if form.is_code else _TOKEN).findall(data)


def _literals(search: Search, form: Format) -> None:
    """In code, only numbers and strings are shortened. Half a name is undefined, and half a path is another path."""
    data, parts = search.data, _tokens(search.data, form)
    spans = []
    for end, token in zip(accumulate(map(len, parts)), parts, strict=True):
        is_string = len(token) > 2 and token[0] in b"\"'`" and not re.search(rb"[/~\\]", token)
        if is_string or token.isdigit():
            spans += [each.span() for each in _CHARACTER.finditer(data, end - len(token) + is_string, end - is_string)]
    _sweep_spans(search, form, spans)


def _long_words(search: Search, form: Format) -> None:
    """A well-formed document that stays large holds long values, such as an embedded image."""
    _sweep_spans(search, form, [each.span() for each in re.finditer(rb"[\w+/ .-]{256,4096}", search.data)])


def _sweep_spans(search: Search, form: Format, spans: list[pruning.Span]) -> None:
    data = search.data
    search.sweep(spans, lambda kept: pruning.without(data, sorted(set(spans).difference(kept))), form.is_valid)


def _together(parts: list[bytes], done: int) -> Iterator[tuple[int, bytes]]:
    for at in range(done, len(parts)):
        before = b"".join(parts[:at])
        for width in range(2, _WIDEST + 1):
            if not b"".join(parts[at : at + width]).isspace():
                yield at, before + b"".join(parts[at + width :])
        depth = 0
        for end in range(at, len(parts)) if parts[at] in _CLOSING else ():
            depth += (parts[end] == parts[at]) - (parts[end] == _CLOSING[parts[at]])
            if not depth:
                yield at, before + b"".join(parts[end + 1 :])
                yield at, before + b"".join(parts[at + 1 : end] + parts[end + 1 :])
                break
