"""The account of a test that broke after a change: its mode, a hypothesis, and one minimal fix."""

import re
from collections.abc import Sequence

from sleuth.codebase.changes.patch import Event, Hunk
from sleuth.codebase.changes.substance import changed_tokens
from sleuth.codebase.git import git_text
from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.codebase.symbols import enclosing, symbols_in
from sleuth.failure.model import Failure, Phase
from sleuth.triage.regression.checks import is_in_the_test
from sleuth.triage.regression.model import Certainty, Change, Mode, TestFailure
from sleuth.triage.regression.recent import KEPT, Examined, Suspected
from sleuth.triage.regression.symptoms import has_values
from sleuth.triage.regression.ties import differing_values, holds
from sleuth.triage.regression.wording import bug_report, fix_for, hypothesis, of_a_new_check, question, shown_change
from sleuth.triage.rerun import Rerun
from sleuth.triage.unraised import is_unraised

_ASSERTS = re.compile(
    r"assert|expect|should|want|raises|throws|\.warns\(|\bverify\(|\bt\.(?:Error|Fatal)|\brequire\.", re.IGNORECASE
)
_GOLDEN = re.compile(r"expected|golden|snapshot|approved", re.IGNORECASE)
_ON_PURPOSE = re.compile(
    r"\b(?:raise|lower|increase|decrease|reduce|bump|change|switch|rename|update|set|now|new|instead|breaking)[sd]?\b",
    re.I,
)
_FAIR, _CLOSE = 0.55, 0.8
_CLEAR_LEAD = 0.1
_NEXT_STEPS = {
    Certainty.HIGH: "Make the change and rerun the test; it should pass.",
    Certainty.MEDIUM: "Try the change and rerun the test. If it still fails, the cause is another.",
    Certainty.LOW: "This is only a lead. Rerun the test without that change to find out.",
}
_ABOUT_THE_CODE = (Mode.ASSERTION_MISMATCH, Mode.UNCLASSIFIED)
_KEEP_THE_CHECK = "The check is new, so the fault may be old. Keep the check, and look in the code that it runs."
_NEVER_PASSED = "The check is new, and may never have passed. Keep it, and find what it needs that is not there."
_OR_FIX = " Given this command, `sleuth fix` tries that in a scratch tree and proves it."


def account(
    failure: Failure, examined: Examined, rerun: Rerun | None, repository: Repository, quoter: Quoter
) -> TestFailure:
    check, differences = examined.new_check, examined.differences
    # What came with a new check, in the tests, is there to serve it.
    others = [each for each in examined.suspected if not (check and _serves(each, check, repository))]
    mode, suspected = _mode(examined.modes, others, repository)
    changes = [shown_change(each, differences, quoter) for each in suspected] if differences else []
    window = differences.window.description if differences else None
    told = hypothesis(failure, mode, changes, window, quoter)
    command = rerun.once if rerun else None
    is_untried = check is not None and not (suspected and _is_later(suspected[0], check, repository))
    if check and differences and is_untried:
        shown = shown_change(check, differences, quoter)
        if not suspected or _is_work_in_hand(suspected[0], check):
            return TestFailure(
                test=failure.test,
                mode=mode,
                hypothesis=of_a_new_check(failure, shown, None, quoter),
                window=window and quoter.text(window),
                changes=(shown, *changes[: KEPT - 1]),
                rerun=command,
                next_step=_KEEP_THE_CHECK if mode in _ABOUT_THE_CODE else _NEVER_PASSED,
                command=rerun.closer_look if rerun else None,
            )
        told = of_a_new_check(failure, shown, changes[0], quoter)
    if not suspected:
        return TestFailure(
            test=failure.test,
            mode=mode,
            hypothesis=told,
            window=window and quoter.text(window),
            rerun=command,
            next_step="Gather more signal: rerun the test, and give --good a commit at which it passed.",
            command=rerun.closer_look if rerun else None,
        )
    best, change = suspected[0], changes[0]
    expectation = _is_expectation(best, failure, mode, examined, repository)
    intended = expectation or _looks_intended(best, change, failure, mode, examined.hunks)
    spanning = _spanning(suspected, changes)
    certainty = Certainty.LOW if is_untried else _certainty(mode, suspected, spans_files=bool(spanning))
    can_be_tried = rerun is not None and not rerun.handover.build
    fix = None if expectation else fix_for(failure, best, change, quoter, alone=not spanning)
    return TestFailure(
        test=failure.test,
        mode=mode,
        confidence=certainty,
        hypothesis=told,
        window=window and quoter.text(window),
        changes=tuple(changes),
        fix=fix,
        question=question(failure, mode, in_test=expectation) if intended else None,
        rerun=command,
        next_step=_NEXT_STEPS[certainty] + _OR_FIX * can_be_tried if fix else "Decide, then rerun the test.",
        command=command,
        bug_report=bug_report(failure, told, spanning, command) if spanning else None,
    )


def _serves(suspected: Suspected, check: Suspected, repository: Repository) -> bool:
    hunk, line = suspected.tied.hunk, check.tied.hunk
    if hunk.path == line.path and hunk.start <= line.start <= hunk.end:
        return True
    return suspected.commit == check.commit and _in_test_code(suspected, repository)


def _is_later(suspected: Suspected, check: Suspected, repository: Repository) -> bool:
    """Whether the check had a chance to pass before this change."""
    if check.commit is None or suspected.commit == check.commit:
        return False
    if suspected.commit is None:
        return True
    return (
        git_text(repository.root, "merge-base", "--is-ancestor", check.commit.hash, suspected.commit.hash) is not None
    )


def _is_work_in_hand(suspected: Suspected, check: Suspected) -> bool:
    """Code that came with the check is a feature or a first try at a fix. Undoing it would not make the check pass."""
    return suspected.commit == check.commit and not any(tie.undoes for tie in suspected.tied.ties)


def _mode(
    modes: Sequence[Mode], suspected: Sequence[Suspected], repository: Repository
) -> tuple[Mode, list[Suspected]]:
    """The first mode whose signal is there and whose rule the diff meets, with the hunks that meet it first."""
    for mode in modes:
        meeting = [each for each in suspected if _meets(mode, each, repository)]
        if meeting or mode in (Mode.SETUP_ERROR, Mode.ENVIRONMENTAL):
            # A far closer tie elsewhere, such as the test's own line, is not pushed aside by the rule.
            first = [each for each in meeting if each.tied.strength > suspected[0].tied.strength - 2 * _CLEAR_LEAD]
            return mode, [*first, *(each for each in suspected if each not in first)]
    return next(iter(modes), Mode.UNCLASSIFIED), list(suspected)


def _meets(mode: Mode, suspected: Suspected, repository: Repository) -> bool:
    if mode is Mode.ASSERTION_MISMATCH:
        return not _in_test_code(suspected, repository)
    return any(tie.bears_out is mode for tie in suspected.tied.ties)


def _in_test_code(suspected: Suspected, repository: Repository) -> bool:
    path = suspected.tied.hunk.path
    if kind_of(path) is FileKind.TEST:
        return True
    symbol = enclosing(symbols_in(path, repository.text(path)), suspected.line) if path.endswith(".rs") else None
    return bool(symbol and symbol.is_test)


def _is_expectation(
    suspected: Suspected, failure: Failure, mode: Mode, examined: Examined, repository: Repository
) -> bool:
    """Whether undoing the hunk would fit the test to the output."""
    hunk, ties = suspected.tied.hunk, suspected.tied.ties
    if not _in_test_code(suspected, repository):
        return False
    if hunk.event is Event.ADDED or any(map(_ASSERTS.search, hunk.added)):
        return True
    if not hunk.added and (mode is Mode.UNCLASSIFIED or is_unraised(failure)):
        # Putting back a step that was dropped takes no check away.
        return False
    if failure.phase is Phase.COLLECTION and hunk.path == failure.test_file and not changed_tokens(hunk)[0]:
        # It imports one more name, which may be yet to be written.
        return True
    if hunk.added and not hunk.removed and mode in _ABOUT_THE_CODE and _is_a_row(hunk):
        return True
    if mode is Mode.UNCLASSIFIED:
        # Another input that makes the code raise has found a fault. A slip of the test's own raises in the test.
        is_slip = bool(hunk.removed) and failure.origin is not None and failure.origin.path == hunk.path
        return is_in_the_test(hunk, examined.test) and not is_slip
    if mode is not Mode.ASSERTION_MISMATCH:
        return False
    wanted, _ = differing_values(failure)
    in_test = any("test itself" in tie.clause for tie in ties)
    return in_test or bool(_GOLDEN.search(hunk.path)) or any(holds(hunk.added, each) for each in wanted)


def _is_a_row(hunk: Hunk) -> bool:
    """An entry of a table or a data file, as opposed to a statement."""
    return not language_of(hunk.path) or hunk.added[-1].rstrip().endswith(",")


def _looks_intended(best: Suspected, change: Change, failure: Failure, mode: Mode, hunks: Sequence[Hunk]) -> bool:
    """The commit says so, or the docs or other tests were given the new value too. A rename is seldom a slip."""
    if mode is Mode.SELECTOR_BREAKAGE:
        return True
    if not has_values(failure):
        return False
    went, came = ([token.strip('"') for token in side if len(token) > 1] for side in changed_tokens(best.tied.hunk))
    new_values = [*came, *differing_values(failure)[1]]
    subject = change.subject or ""
    constant = bool(came) and all(token[:1] in '"0123456789' for token in changed_tokens(best.tied.hunk)[1])
    if any(holds([subject], each) for each in new_values) or (constant and went and _ON_PURPOSE.search(subject)):
        return True
    others = (each for each in hunks if kind_of(each.path) in (FileKind.DOCS, FileKind.TEST) and each.removed)
    return any(
        holds(each.added, value) and not holds(each.removed, value)
        for each in others
        for value in new_values
        if constant and len(value) > 1
    )


def _spanning(suspected: Sequence[Suspected], changes: Sequence[Change]) -> list[Change]:
    """The changes that would have to be undone together, if they are in several files."""
    together = [
        change
        for each, change in zip(suspected, changes, strict=True)
        if each.commit == suspected[0].commit
        and each.tied.strength >= suspected[0].tied.strength - 3 * _CLEAR_LEAD
        and kind_of(change.path) is not FileKind.DOCS
    ]
    return together if len({change.path for change in together}) > 1 else []


def _certainty(mode: Mode, suspected: Sequence[Suspected], *, spans_files: bool) -> Certainty:
    best = suspected[0].tied
    if mode is Mode.UNCLASSIFIED or best.hunk.event is Event.ADDED or best.strength < _FAIR:
        return Certainty.LOW
    if mode is Mode.ENVIRONMENTAL and all(tie.is_nearness for tie in best.ties):
        # What is missing is most often missing from the machine, whatever changed near the code that wants it.
        return Certainty.LOW
    if any(
        each.commit != suspected[0].commit and each.tied.strength > best.strength - _CLEAR_LEAD for each in suspected
    ):
        return Certainty.LOW
    rival = max((each.tied.strength for each in suspected[1:]), default=0)
    clear = best.strength - rival >= _CLEAR_LEAD and best.strength >= (_CLOSE if rival else 0.6)
    return Certainty.HIGH if clear and not spans_files else Certainty.MEDIUM
