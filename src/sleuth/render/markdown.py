"""A diagnosis as a Markdown report, for an issue, a pull request or an agent's context."""

from collections.abc import Iterator

from sleuth.codebase.kinds import language_of
from sleuth.locate.budget import Suspect
from sleuth.phrasing import counted, shortened
from sleuth.render import runs, wording
from sleuth.render.logs.history import history_section
from sleuth.render.markdown_triage import test_section, triage_section
from sleuth.render.markup import code, fenced, text
from sleuth.render.recurrences import recurrence_section
from sleuth.render.view import View
from sleuth.workflows.diagnosis import Diagnosis

_TOP = 3
_LISTED_CAUSES = 10


def render_markdown(diagnosis: Diagnosis, view: View) -> str:
    ranked = list(enumerate(diagnosis.suspects, 1))
    top = [(rank, each) for rank, each in ranked if each.code]
    others = [(rank, each) for rank, each in ranked if not each.code]
    sections = {
        "Recurrence": recurrence_section(diagnosis),
        "Failures": _failures(diagnosis, view),
        "Reproduction": _reproduction(diagnosis),
        "Triage": triage_section(diagnosis),
        "Failed Test": test_section(diagnosis.test_failure),
        "In the Logs": history_section(diagnosis),
        "Top Candidates": [part for pair in top[:_TOP] for part in _candidate(*pair, view)] or ["None."],
        "Alternative Locations": [part for pair in sorted(top[_TOP:] + others) for part in _alternative(*pair, view)]
        or ["None."],
        "Context Budget": _budget(diagnosis),
        "Strategy Coverage": _coverage(diagnosis),
        "Notes": _notes(diagnosis),
    }
    bodies = ((title, "\n\n".join(filter(None, parts))) for title, parts in sections.items())
    return "\n\n".join(["# Localization Report", *(f"## {title}\n\n{body}" for title, body in bodies if body)])


def _failures(diagnosis: Diagnosis, view: View) -> Iterator[str]:
    if not diagnosis.failures and (symptom := runs.symptom(diagnosis)):
        yield text(symptom)
    elif not diagnosis.failures:
        yield (
            "None: the tests in this input passed." if diagnosis.passed else "The input holds no trace or failed test."
        )
    causes = wording.causes_in_order(diagnosis)
    shown = causes if view.full else causes[:_LISTED_CAUSES]
    items = []
    for cause, failure in shown:
        where = wording.place(failure)
        facts = [
            code(shortened(failure.headline(), 300)),
            f"at {code(where)}" if where else "",
            f"in {code(failure.test)}" if failure.test else "",
            f"({cause.count:,} times)" if cause.count > 1 else "",
        ]
        items.append(f"- {' '.join(filter(None, facts))}")
        if failure.expected is not None and failure.actual is not None:
            expected, actual = (code(shortened(each, 300)) for each in (failure.expected, failure.actual))
            items.append(f"  - expected {expected}, actual {actual}")
    if len(shown) < len(causes):
        items.append(f"- {counted(len(causes) - len(shown), 'more cause')}, which `--full` lists")
    yield "\n".join(items)


def _reproduction(diagnosis: Diagnosis) -> Iterator[str]:
    facts = [f"- **{label.capitalize()}:** {text(fact)}" for label, fact in runs.run_facts(diagnosis)]
    for suspect in diagnosis.suspects:
        if values := runs.values_at(diagnosis, suspect):
            facts.append(f"- **Values** in {code(suspect.symbol or suspect.path)}: {', '.join(map(code, values))}")
    yield "\n".join(facts)


def _entry(suspect: Suspect) -> str:
    symbol = f" ({code(suspect.symbol)})" if suspect.symbol else ""
    lines = f"lines {suspect.start}-{suspect.end}"
    return f"{code(suspect.path)}: {lines}{symbol} — {suspect.confidence} — {text(suspect.reason)}"


def _candidate(rank: int, suspect: Suspect, view: View) -> Iterator[str]:
    marker = f"{rank}. "
    yield marker + _entry(suspect)
    indent = " " * len(marker)
    if suspect.code:
        numbered = (
            "\n".join(f"{number:>4}  {each}".rstrip() for number, each in enumerate(part.text.split("\n"), part.start))
            for part in suspect.code
        )
        yield fenced("\n   …\n".join(numbered), language_of(suspect.path) or "text", len(marker))
    if suspect.omitted_lines:
        left = counted(suspect.omitted_lines, "line")
        yield f"{indent}Truncated: {left} not quoted, for length or budget. The key line is {suspect.line}."
    if view.explain:
        yield "\n".join(
            f"{indent}- {text(each.signal)}: {each.value:.2f} × {each.weight:.2f}" for each in suspect.signals
        )


def _alternative(rank: int, suspect: Suspect, view: View) -> Iterator[str]:
    if view.full or view.explain:
        yield from _candidate(rank, suspect, view)
    else:
        yield f"{rank}. {_entry(suspect)}" + ("" if suspect.code else " (its code is not quoted)")


def _budget(diagnosis: Diagnosis) -> Iterator[str]:
    retained = sum(bool(each.code) for each in diagnosis.suspects)
    yield (
        f"- Assembled: ~{diagnosis.budget.used:,} tokens (limit: {diagnosis.budget.limit:,})\n"
        f"- Candidates retained: {retained}\n"
        f"- Candidates discarded (budget): {len(diagnosis.suspects) - retained}"
    )


def _coverage(diagnosis: Diagnosis) -> Iterator[str]:
    search = diagnosis.search
    has_trace = any(failure.frames for failure in diagnosis.failures)
    frames = f"{counted(search.frames, 'frame')} in the repository" if has_trace else "skipped, no stack trace"
    terms = f"; most telling terms: {', '.join(map(code, search.terms))}" if search.terms else ""
    functions = [each for each in diagnosis.suspects if each.symbol]
    files = counted(len({each.path for each in functions}), "file")
    yield (
        f"- A (stack frames): {frames}\n"
        f"- B (keyword search): {counted(search.matched, 'place')} matched{terms}\n"
        f"- C (function expansion): {counted(len(functions), 'function')} in {files}\n"
        f"- Large codebase path: {text(search.large_codebase)}"
    )


def _notes(diagnosis: Diagnosis) -> Iterator[str]:
    yield "\n".join(
        f"- {text(note)}" for note in (*diagnosis.notes, wording.redaction_tally(diagnosis.redacted)) if note
    )
