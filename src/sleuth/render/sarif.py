"""A diagnosis as SARIF 2.1.0, within what GitHub's code scanning takes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote

from sleuth import __version__
from sleuth.codebase.checkout import Checkout
from sleuth.failure.inert import inert
from sleuth.failure.model import Failure, Frame, Kind, Related
from sleuth.locate.budget import Suspect
from sleuth.locate.model import Confidence
from sleuth.phrasing import counted, shortened
from sleuth.render import runs, wording
from sleuth.render.incidents import Incident, failure_of, incidents, open_suspects, suspect_reason, suspect_title
from sleuth.workflows.diagnosis import Diagnosis

Node = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# These keep the largest file far below the 10 MB, compressed, that GitHub takes.
MOST_RESULTS = 500
MOST_FRAMES = 30
_MOST_STACKS = 4
_MOST_SUSPECTS = 10

_OPEN_THE_STACK = "The place is where it showed, which need not be where it is caused. See the stack and the suspects."
_RULES = {
    "failed-test": ("error", "A test failed", "One or more tests failed in the same way.", _OPEN_THE_STACK),
    "crash": ("error", "An error was raised", "An error was reported outside any test.", _OPEN_THE_STACK),
    "compile-error": ("error", "The code does not compile", "A compiler or a checker refused it.", _OPEN_THE_STACK),
    "failed-run": (
        "error",
        "A command failed",
        "A command failed, or ran nothing, and printed no trace or failed test.",
        "Read the command's output in the log of the job.",
    ),
    "suspect": (
        "note",
        "Code that may be at fault",
        "The code that best fits a report that holds no trace. It is a ranking, and nothing has confirmed it.",
        "Reproduce the failure with 'sleuth run', or investigate it with 'sleuth debug'.",
    ),
}
_RULE_OF = {Kind.TEST: "failed-test", Kind.CRASH: "crash", Kind.COMPILE: "compile-error"}


def render_sarif(diagnosis: Diagnosis, checkout: Checkout) -> str:
    found = incidents(diagnosis, checkout.repository)
    suspects = open_suspects(diagnosis)[:_MOST_SUSPECTS]
    failures = [each.failure for each in found[:MOST_RESULTS]]
    ranked = defaultdict(list)
    for rank, suspect in enumerate(suspects, 1):
        ranked[failure_of(suspect, failures)].append((rank, suspect))
    results = [_result(each, ranked[at], checkout) for at, each in enumerate(found[:MOST_RESULTS])]
    if not found and suspects and suspects[0].confidence is not Confidence.LOW:
        results = [_guess(suspects, checkout)]
    notes = [*diagnosis.notes, wording.redaction_tally(diagnosis.redacted)]
    if len(found) > MOST_RESULTS:
        notes.append(f"Left out for size: {counted(len(found) - MOST_RESULTS, 'more distinct failure')}.")
    if not (results or diagnosis.passed):
        notes.append("The input holds no trace or failed test, and no code is a likely cause of it.")
    invocation = {
        "executionSuccessful": not runs.nothing_ran(diagnosis),
        "toolExecutionNotifications": [{"level": "note", "message": _message(each)} for each in notes if each],
    }
    driver = {"name": "Sleuth", "version": __version__, "rules": [_rule(name) for name in _RULES]}
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(name: str) -> Node:
    level, short, full, advice = _RULES[name]
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": {"text": advice},
        "defaultConfiguration": {"level": level},
        "properties": {"tags": ["reliability"], "precision": "low" if name == "suspect" else "very-high"},
    }


def _result(incident: Incident, ranked: Sequence[tuple[int, Suspect]], checkout: Checkout) -> Node:
    failure, place, facts = incident.failure, incident.place, incident.facts
    rule = _RULE_OF[failure.kind] if failure else "failed-run"
    if place is None:
        # GitHub refuses the whole file for one result without a location.
        where = _physical(checkout.folder or ".", None)
        facts = (*facts, "It names no place in the project")
    else:
        where = _physical(checkout.path_of(place.path), place.line)
    result = _body(rule, (incident.headline, *facts), where, ranked, checkout) | {
        "level": "warning" if incident.passed_on_retry else "error",
        "occurrenceCount": incident.count,
        "partialFingerprints": _fingerprints(incident.fingerprint or rule),
    }
    return (result | _stacks(failure, checkout)) if failure else result


def _guess(suspects: Sequence[Suspect], checkout: Checkout) -> Node:
    first = suspects[0]
    where = _physical(checkout.path_of(first.path), first.line)
    lines = (suspect_title(1, first), suspect_reason(first))
    result = _body("suspect", lines, where, list(enumerate(suspects[1:], 2)), checkout)
    return result | {"level": "note", "partialFingerprints": _fingerprints(f"{first.path}:{first.symbol or ''}")}


def _body(
    rule: str, lines: Iterable[str], where: Node, ranked: Sequence[tuple[int, Suspect]], checkout: Checkout
) -> Node:
    # GitHub shows a related location only where the message links to it.
    links = (f"[{_escaped(suspect_title(rank, each))}]({rank})" for rank, each in ranked)
    return {
        "ruleId": rule,
        "ruleIndex": list(_RULES).index(rule),
        "message": {"text": "\n".join((*map(_escaped, lines), *links))},
        "locations": [{"physicalLocation": where}],
        "relatedLocations": [
            {
                "id": rank,
                "physicalLocation": _physical(checkout.path_of(each.path), each.start, each.end),
                "message": _message(f"{suspect_title(rank, each)}. {suspect_reason(each)}"),
            }
            for rank, each in ranked
        ],
    }


def _fingerprints(identity: str) -> Node:
    """GitHub's upload action adds `primaryLocationLineHash`, and warns of every one that it did not compute."""
    return {"sleuthFingerprint/v1": inert(identity)}


def _stacks(failure: Failure, checkout: Checkout) -> Node:
    """GitHub ignores `stacks` and shows `codeFlows`, in which every step must be a file of the project."""
    errors: list[Failure | Related] = [failure, *failure.related]
    stacks = {json.dumps(stack): stack for stack in (_stack(each, checkout) for each in errors if each.frames)}
    result: Node = {"stacks": list(stacks.values())[:_MOST_STACKS]}
    if len(stacks) > _MOST_STACKS:
        result["properties"] = {"omittedStacks": len(stacks) - _MOST_STACKS}
    steps = [{"location": _location(each, checkout)} for each in failure.frames if each.path]
    if len(steps) > 1:
        flow = {"locations": steps[:MOST_FRAMES][::-1]}
        title = _message("The calls that led here" + _outer_left_out(len(steps)))
        result["codeFlows"] = [{"message": title, "threadFlows": [flow]}]
    return result


def _stack(error: Failure | Related, checkout: Checkout) -> Node:
    title = shortened(": ".join(filter(None, (error.error_type, error.message))), 200) or "Stack"
    role = f" ({error.relation})" if isinstance(error, Related) else ""
    return {
        "message": _message(title + role + _outer_left_out(len(error.frames))),
        "frames": [{"location": _location(each, checkout)} for each in error.frames[:MOST_FRAMES]],
    }


def _outer_left_out(frames: int) -> str:
    return f"; {counted(frames - MOST_FRAMES, 'outer frame')} left out" * (frames > MOST_FRAMES)


def _location(frame: Frame, checkout: Checkout) -> Node:
    if frame.path:
        where = _physical(checkout.path_of(frame.path), frame.line)
        return {"physicalLocation": where, "message": _message(shortened(frame.function or frame.path, 200))}
    printed = ":".join(map(str, filter(None, (frame.file, frame.line))))
    return {"message": _message(shortened(" at ".join(filter(None, (frame.function, printed))), 300) or "unknown")}


def _physical(path: str, start: int | None, end: int | None = None) -> Node:
    """GitHub wants a line, so a whole file is given by its first."""
    start = max(start or 1, 1)
    return {
        "artifactLocation": {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": start, "endLine": max(end or start, start)},
    }


def _message(text: str) -> Node:
    return {"text": _escaped(text)}


def _escaped(text: str) -> str:
    """In a message, square brackets make a link and braces a placeholder."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", inert(text)))
