"""The reports of `probes check` and `probes remove`."""

from collections import Counter
from collections.abc import Sequence

from sleuth.phrasing import counted, listed
from sleuth.probes.written.model import Call, Check, Leftovers, Problem, Removal
from sleuth.render.screen import Block, Fit, Line, Need, diff_lines, labelled, lay_out, line
from sleuth.render.view import View
from sleuth.triage import shell

_QUOTED = 3


def render_check(result: Check, view: View) -> str:
    since = f"since {result.base[:10]}"
    if result.ok:
        added = f"{_tally(result.calls)} added {since}, and no other code has changed"
        headline = _headline(True, added if result.calls else f"no probe is added and no code has changed {since}")
    else:
        headline = _headline(False, f"{counted(len(result.problems), 'change')} {since} may alter behaviour")
    helpers = [Block([line(f"{each}  the helper, unchanged")], Need.MEDIUM, "helper") for each in result.helpers]
    advice = "undo these, or commit the ones that you meant. Runs before and after them cannot be compared."
    sections = [
        [headline],
        _problems(result.problems, view),
        [*_calls(result.calls, Need.LOW if result.ok else Need.FULL_ONLY), *helpers],
        [] if result.ok else [Block([labelled("help", advice)])],
    ]
    return lay_out(sections, view)


def render_leftovers(result: Leftovers, view: View, where: Sequence[str]) -> str:
    found = (*result.left, *result.staged)
    headline = _headline(
        result.ok,
        f"{_tally(found)} left" if found else "no probe is left" + ", but for neutral ones" * bool(result.kept),
    )
    steps = [_next("sleuth", "probes", "remove", *where)] * bool(result.left) + _restage(result.staged, where)
    places = [*_calls(result.left, Need.HIGH), *_calls(result.staged, Need.HIGH, "in the staged version")]
    return lay_out([[headline], places, _calls(result.kept, Need.LOW), steps], view)


def render_removal(result: Removal, view: View, where: Sequence[str]) -> str:
    done = f"removed {_tally(result.removed)}" if result.removed else "removed no probe"
    done += f", and {counted(result.imports, 'import')}" * bool(result.imports)
    done += f"; {len(result.problems):,} must be taken out by hand" * bool(result.problems)
    helpers = [
        Block(
            [line(f"{each.path}  helper {'deleted' if each.deleted else 'kept'}: {each.reason}")], Need.HIGH, "helper"
        )
        for each in result.helpers
    ]
    staged = [Block([labelled("note", f"the index still holds {counted(len(result.staged), 'probe')}")])]
    sections = [
        [_headline(result.ok, done)],
        _problems(result.problems, view),
        [*_calls(result.kept, Need.MEDIUM), *helpers],
        _calls(result.removed, Need.LOW, "removed"),
        staged * bool(result.staged) + _restage(result.staged, where),
    ]
    return lay_out(sections, view)


def _headline(ok: bool, text: str) -> Block:
    return Block([line(("ok", "green") if ok else ("failed", "red"), "  ", (text, "bold"))])


def _tally(calls: Sequence[Call]) -> str:
    tags = Counter(each.tag or "untagged" for each in calls)
    files = counted(len({each.path for each in calls}), "file")
    return f"{counted(len(calls), 'probe')} ({listed(sorted(tags), 4)}) in {files}"


def _calls(calls: Sequence[Call], need: Need, remark: str = "") -> list[Block]:
    def described(call: Call) -> Line:
        note = f"neutral, stays: {call.reason}" if call.is_neutral else remark
        return line((f"{call.path}:{call.line}", "cyan"), "  ", "  ".join(filter(None, (call.tag, note))))

    return [Block([described(each)], need, "probe") for each in calls]


def _problems(problems: Sequence[Problem], view: View) -> list[Block]:
    def cut(lines: Sequence[str]) -> list[str]:
        if view.full or len(lines) <= _QUOTED:
            return list(lines)
        margin = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
        return [*lines[: _QUOTED - 1], f"{margin}… more lines"]

    return [
        Block(
            [
                line((f"{each.path}:{each.line}" if each.line else each.path, "cyan"), f"  {each.reason}"),
                *diff_lines(cut(each.removed), cut(each.added)),
            ],
            Need.HIGH if at else Need.ALWAYS,
            "problem",
        )
        for at, each in enumerate(problems)
    ]


def _restage(staged: Sequence[Call], where: Sequence[str]) -> list[Block]:
    # With ":/", a path counts from the root in whatever folder the command is run.
    paths = dict.fromkeys(each.path if where else f":/{each.path}" for each in staged)
    return [_next("git", *(("-C", where[1]) if where else ()), "add", "--", *paths)] if paths else []


def _next(*words: str) -> Block:
    command = shell.command(*words)
    return Block([labelled("next", command, fit=Fit.KEEP)] if command else [])
