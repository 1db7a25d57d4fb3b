#!/usr/bin/env python3
"""Score `sleuth debug` on faults planted in public projects among harmless commits, or with --real on real bugs.

right      at level 3 or more, every planted cause is named and no claim is false. For a fault of order, seed or
           environment, the commit that planted it is a true claim, but not enough
wrong      at level 3 or more, a commit, hunk, cause, polluter or variable is claimed that is not the planted one
undecided  neither

The cases are model-written. The one-line regressions were drawn with --draw 1 among those that the tests catch.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Sequence
from functools import partial

from planted import claims, drawing, go_cases, history, javascript_cases, premises, python_cases, real
from planted.case import Case, Fault
from planted.harness import ask, built, checked, chosen, grouped, median_seconds, parser_for_planted, told
from planted.projects import PROJECTS
from scoring import Row, read_cases

TWISTS = (
    {"good": True},
    {"retouched": True},
    {},
    {"broken_stretch": True},
    {"environment": {"TZ": "Asia/Tokyo", "DEBUG": "1", "CI": "true"}},
)
"""The drawn regressions take these in turn."""


def all_cases() -> list[Case]:
    regressions = [
        Case(
            id=f"{row['project']}-regression-{row['kind']}",
            command=drawing.command_line(row),
            faults=(Fault(drawn=row),),
            **TWISTS[number % len(TWISTS)],
        )
        for number, row in enumerate(read_cases(drawing.REGRESSIONS))
    ]
    return [*regressions, *python_cases.CASES, *javascript_cases.CASES, *go_cases.CASES]


def has_fix(reply: Row) -> bool:
    findings = (reply, *(reply.get("findings") or ()))
    return any(option["verdict"] == "verified" for each in findings for option in each.get("options") or ())


def measure(case: Case, args: argparse.Namespace) -> Row:
    project = PROJECTS[case.project]
    with built(case.id, args.keep, partial(history.build, case, args)) as tree:
        truth = history.truth_of(tree)
        (tree / history.TRUTH).unlink()
        words = ["debug", *(("--good", truth["first"]) if case.good else ())]
        words += ["--slower-than", str(case.slower_than)] if case.slower_than else []
        words += ["--", *project.command(case.command, args.python)]
        reply, result = ask(args, case.id, words, tree, project.variables(tree) | case.environment)
    result |= {"kind": case.kind, "language": project.language, "level": reply.get("level")}
    return (
        result | claims.judge(reply, case, truth) | {"verified_option": has_fix(reply), "summary": reply.get("summary")}
    )


def measure_real(bug: Row, args: argparse.Namespace) -> Row:
    with real.exposed(bug, args) as tree:
        words = ["debug", "--", *real.command(bug, args.python, whole=args.whole_suite)]
        reply, result = ask(args, bug["id"], words, tree, real.variables(bug, tree))
    level, culprit = reply.get("level"), reply.get("culprit")
    # The real fix's functions are numbered as they are today, and a hunk as it was in its commit.
    hunks = [
        {"path": now["path"], "start": now["line"], "end": now["line"] + hunk["end"] - hunk["start"]}
        if (now := hunk.get("now"))
        else hunk
        for hunk in (culprit["hunks"] if culprit else ())
    ]
    first_fix = [span for option in (reply.get("options") or ())[:1] for span in option.get("touches", ())]
    places = {
        name: ("inside" if real.in_changed_function(spans, bug) else "outside") if spans else "none"
        for name, spans in (("hunks", hunks), ("first_option", first_fix))
        if (level or 0) >= claims.CLAIMING_LEVEL
    }
    return result | {"level": level, **places, "verified_option": has_fix(reply), "summary": reply.get("summary")}


def check(case: Case, args: argparse.Namespace) -> Row:
    with built(case.id, args.keep, partial(history.build, case, args)) as tree:
        problems, seconds = premises.check(case, tree, args)
    return {"id": case.id, "seconds": round(seconds, 1), "problems": problems}


def tally(results: Sequence[Row]) -> Row:
    return {name: sum(x["outcome"] == name for x in results) for name in ("right", "wrong", "undecided")}


def main() -> None:
    parser = parser_for_planted(__doc__, time_budget=900)
    args = parser.parse_args()
    if args.draw is not None:
        chance = random.Random(f"debug {args.draw}")
        drawing.draw(drawing.for_debug(chance), chance, args, drawing.REGRESSIONS)
        return
    if args.real:
        results = [told(measure_real(bug, args)) for bug in chosen(read_cases(args.real), args)]
        scores = {key: Counter(x[key] for x in results if key in x) for key in ("hunks", "first_option")}
    else:
        cases = chosen(all_cases(), args, lambda case: case.id)
        if args.check:
            checked([told(check(case, args)) for case in cases])
        results = [told(measure(case, args)) for case in cases]
        scores = tally(results) | {f"by_{key}": grouped(results, key, tally) for key in ("kind", "language")}
    summary = {
        "cases": len(results),
        **scores,
        "levels": dict(sorted(Counter(str(x["level"]) for x in results).items())),
        **{key: sum(bool(x[key]) for x in results) for key in ("verified_option", "broke")},
        "over_budget": sum(x["seconds"] > args.time_budget for x in results),
        "median_seconds": median_seconds(results),
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
