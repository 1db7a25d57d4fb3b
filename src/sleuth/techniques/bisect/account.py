"""What a bisection knows, as its report."""

from dataclasses import asdict, replace
from itertools import dropwhile

from sleuth.codebase.changes.patch import Event
from sleuth.phrasing import counted, listed, shortened
from sleuth.techniques.bisect.carrying import is_test_code
from sleuth.techniques.bisect.describing import changes_of, commits_of
from sleuth.techniques.bisect.investigation import Investigation, Round
from sleuth.techniques.bisect.model import Bisection, Commit, Culprit, Result, Tested
from sleuth.techniques.bisect.search import Bounds
from sleuth.techniques.report import Step, shell_line, sleuth_line
from sleuth.trials.lab import Ending
from sleuth.trials.model import Extent, Outcome
from sleuth.trials.statistics import rarest_excluded

NO_FAILURE = "There is no failure to follow"
MAY_HAVE_EXPOSED = "Only test code changed, so it may have exposed an older fault."

_REASON_CHARS = 200
_MANIFESTS = (("go.mod", "go.sum"), ("package.json",))


def name_of(commit: Commit) -> str:
    return f'{commit.commit[:9]} "{shortened(commit.subject, 72)}"' if commit.commit else "your uncommitted changes"


def account_of(work: Investigation) -> Bisection:
    current = work.answer or next(reversed(work.rounds), None)
    if current is None or current.bounds is None:
        return _without_a_search(work)
    bounds, search, subject = current.bounds, current.search, work.examiner.subject
    tested = _tested(work, current, [*bounds.goods, bounds.bad])
    on_bad = search.on_bad
    found = Bisection(
        summary="",
        result=Result.UNFINISHED,
        symptom=work.premise[-1].reason,
        test=subject.test and work.lab.shown(subject.test),
        confidence=None if search.deterministic else round(bounds.confidence, 4),
        rate=round(on_bad.failed / on_bad.runs, 2) if on_bad.runs else None,
        slower_than=work.recipe.slower_than,
        last_good=tested[work.last_good(bounds)] if bounds.goods else None,
        first_bad=tested[bounds.bad],
        carried=tuple(sorted({work.store.in_project(path) for each in current.overlays.values() for path in each})),
        tested=tuple(each for each in tested.values() if each.failed or each.passed or each.skipped),
        commit_runs=work.commit_runs,
        notes=tuple(_notes(work, current)),
    )
    if work.ignores_the_code and (bounds.goods or not work.history.is_cut_off(bounds.oldest)):
        return _of_other_code(work, found)
    if not bounds.is_settled:
        return _unfinished(work, bounds, found)
    return _located(work, current, bounds, found) if bounds.goods else _never_good(work, bounds, tested, found)


def _without_a_search(work: Investigation) -> Bisection:
    runs, last = len(work.premise), work.premise[-1] if work.premise else None
    if last is None or last.outcome is Outcome.SAME_FAILURE or work.lab.ending is not Ending.FINISHED:
        return Bisection(
            summary="The search had not begun.", result=Result.UNFINISHED, symptom=last.reason if last else None
        )
    step = Step("See what it does in your checkout.", sleuth_line(work.lab, "run", *work.recipe.words()))
    notes = list(work.versions.differences())
    if last.outcome is Outcome.PASSED:
        summary = f"{NO_FAILURE}: it passed in {counted(runs, 'run')} on a clean copy of the code."
        rarer = f"A failure in fewer than {rarest_excluded(runs):.0%} of runs could have been missed; see --repeat."
        once = "If it fails only sometimes, leave out --deterministic and --repeat."
        notes.append(rarer if runs > 1 else once)
        notes.append("If it fails in your checkout, a stale build or cache there may be the cause.")
    else:
        summary = f"Nothing was tested, so the search did not begin: {shortened(last.reason, _REASON_CHARS)}."
        if "still running" in last.reason:
            step = Step("To follow a hang, make its time the failure: give --slower-than SECONDS.")
        elif last.pattern:
            words = (*_choices(work), *replace(work.recipe, fails_if=last.pattern).words())
            step = Step("To find where that error began, make it the failure:", sleuth_line(work.lab, "bisect", *words))
        elif "(" in last.reason or "build" in last.reason:
            notes.append("To follow a broken build or import, make its message the failure: give --fails-if REGEX.")
    return Bisection(summary=summary, result=Result.NOT_REPRODUCED, notes=tuple(notes), next=step)


def _choices(work: Investigation) -> list[str]:
    given = (("--good", work.options.good), ("--bad", work.options.bad))
    words = [word for option, commit in given if commit for word in (option, commit)]
    return words + ["--deterministic"] * work.options.deterministic


def _located(work: Investigation, current: Round, bounds: Bounds, found: Bisection) -> Bisection:
    first = found.first_bad
    assert first is not None
    candidates = work.history.commits(bounds.goods, bounds.bad)
    if isolation := current.isolation:
        found = replace(
            found,
            hunks=changes_of(work, isolation),
            all_hunks=len(isolation.difference.pieces),
            confirmed=isolation.is_confirmed,
            cures=work.cures,
        )
    found = replace(found, candidates=_committed(work, candidates))
    if len(candidates) > 1:
        tried = len(found.in_the_way)
        earlier = "the earlier ones" if tried >= len(candidates) - 1 else f"the {tried} earlier ones that were tried"
        summary = (
            f"The failure began in one of {len(candidates):,} commits, up to {name_of(first)}; "
            f"{earlier} cannot be tested."
        )
        action = "To narrow it down, give a --setup that makes those commits run. Or read them."
        line = _git(work, "log", "--oneline", f"{work.last_good(bounds)[:12]}..{found.candidates[-1][:12]}")
        return replace(found, summary=summary, result=Result.RANGE, next=Step(action, line))
    own = {name: value for name, value in asdict(first).items() if name in Commit.__slots__}
    merge = "the merge " * (len(work.history.parents(bounds.bad)) > 1)
    return replace(
        found,
        summary=f"The failure began with {merge}{name_of(first)}.",
        result=Result.FOUND,
        culprit=Culprit(**own, hunks=found.hunks),
        notes=(
            *_notes_on_hunks(work, found, len(isolation.core) if isolation else 0, is_merge=bool(merge)),
            *found.notes,
        ),
        next=_look_at(work, found),
    )


def _never_good(work: Investigation, bounds: Bounds, tested: dict[str, Tested], found: Bisection) -> Bisection:
    lab, first = work.lab, tested[bounds.bad]
    carried = f", with {listed(found.carried)} carried back" if found.carried else ""
    found = replace(found, result=Result.NO_GOOD_COMMIT, notes=(*found.notes, *work.versions.differences()))
    elsewhere = Step("If it once worked, what changed is outside git: a dependency, data, the environment or the date.")
    if bounds.bad == work.good:
        again = sleuth_line(lab, "bisect", *work.recipe.words())
        summary = f"There is no culprit: it fails at --good too{carried}."
        return replace(found, summary=summary, next=Step("Leave --good out to search further back.", again))
    if work.good is None and work.history.is_cut_off(bounds.oldest):
        summary = f"This shallow clone holds no commit that passes{carried}."
        return replace(
            found,
            summary=summary,
            next=Step("Fetch the older history, then bisect again.", _git(work, "fetch", "--unshallow")),
        )
    if bounds.bad == bounds.oldest:
        return replace(
            found, summary=f"There is no culprit: it fails back to the first commit{carried}.", next=elsewhere
        )
    candidates = work.history.commits([work.good] if work.good else [], bounds.bad)
    tried = len(found.in_the_way)
    older = (
        "no commit before that" if tried >= len(candidates) - 1 else f"none of the {tried} older ones that were tried"
    )
    summary = f"It fails back to {name_of(first)}, and {older} can be tested{carried}."
    action = (
        "If that commit added what is tested, it never worked. Otherwise give a --setup that makes older commits run, "
        "or as --good an older one that runs and passes."
    )
    step = _lend_manifests(work, bounds.bad)
    step = step or Step(action, first.commit and _git(work, "show", "--stat", first.commit[:12]))
    return replace(found, summary=summary, result=Result.RANGE, candidates=_committed(work, candidates), next=step)


def _lend_manifests(work: Investigation, oldest: str) -> Step | None:
    """Where history stops running because it has no manifest yet, today's may do."""
    store = work.store
    before, after, today = (store.entries(each) for each in (work.history.parents(oldest)[0], oldest, store.snapshot))
    for names in _MANIFESTS:
        paths = [path for path in map(store.from_project, names) if path in today and path not in before]
        is_new = store.from_project(names[0]) in paths and paths[0] in after
        if is_new and not work.recipe.setup and work.lab.site.cwd.samefile(work.lab.repository.root):
            copies = " ".join(f'"$SLEUTH_CHECKOUT/{store.in_project(each)}"' for each in paths)
            words = (*_choices(work), *replace(work.recipe, setup=f"[ -e {names[0]} ] || cp {copies} .").words())
            action = f"Older commits have no {names[0]}. Let --setup lend them today's:"
            return Step(action, sleuth_line(work.lab, "bisect", *words))
    return None


def _of_other_code(work: Investigation, found: Bisection) -> Bisection:
    summary = "There is no culprit: it fails just the same with every source file spoilt, so it may not run them."
    action = (
        "If the command runs a build or an installed program, let --setup build it and run that by a relative path. "
        "Run Python without -I or -E. Otherwise the cause is not in the project's source."
    )
    notes = tuple(work.versions.differences())
    return replace(found, summary=summary, result=Result.OTHER_CODE, first_bad=None, notes=notes, next=Step(action))


def _unfinished(work: Investigation, bounds: Bounds, found: Bisection) -> Bisection:
    likely = () if bounds.goods else _likely_good(work, bounds, found)
    goods = bounds.goods or likely or ([work.good] if work.good else [])
    candidates = work.history.commits(goods, bounds.bad)
    ends = [("--good", goods[-1] if goods else None), ("--bad", None if bounds.bad == work.bad else bounds.bad)]
    words = [word for option, commit in ends if commit for word in (option, commit[:12])]
    words += ["--bad", work.options.bad] if work.options.bad and "--bad" not in words else []
    words += ["--deterministic"] * (found.confidence is None)
    skips = " A --setup that makes the skipped commits run, or --good, would spare runs." * (
        not goods and bool(found.in_the_way)
    )
    step = Step(f"Go on from here.{skips}", sleuth_line(work.lab, "bisect", *words, *work.recipe.words()))
    among = f"among {counted(len(candidates), 'commit')}"
    summary = f"The culprit is {among}." if goods else "No good commit was found yet."
    summary = f"It passed at {likely[0][:9]}, so the culprit is probably {among} since." if likely else summary
    return replace(found, summary=summary, candidates=_committed(work, candidates) if goods else (), next=step)


def _likely_good(work: Investigation, bounds: Bounds, found: Bisection) -> tuple[str, ...]:
    """The newest commit that passed, before the runs make that sure. Under a flaky failure it would mean little."""
    newest_first = reversed(work.history.commits([work.good] if work.good else [], bounds.bad))
    runs = {each.commit: each for each in found.tested if each.passed or each.failed}
    line = [runs[each] for each in newest_first if each in runs]
    passed = list(dropwhile(lambda each: not each.passed, line))
    is_steady = not any(each.failed for each in passed) and not any(e.failed and e.passed for e in found.tested)
    return (passed[0].commit or "",) if passed and is_steady and len(passed) < len(line) else ()


def _tested(work: Investigation, current: Round, ends: list[str]) -> dict[str, Tested]:
    ledger = current.ledger
    return {
        commit: Tested(
            **asdict(about),
            failed=ledger.of(commit).failed,
            passed=ledger.of(commit).passed,
            seconds=ledger.seconds(commit),
            skipped=ledger.skipped.get(commit) and shortened(ledger.skipped[commit], _REASON_CHARS),
        )
        for commit, about in commits_of(work, [*ledger.tallies, *ledger.skipped, *ends]).items()
    }


def _notes(work: Investigation, current: Round) -> list[str]:
    subject, search, notes = work.examiner.subject, current.search, []
    if work.examiner.starts_afresh:
        notes.append("A run leaves files that make the next one fail, so each run got a fresh tree.")
    for culprit, mender in work.mended:
        notes.append(f"{culprit[:9]} had brought the same failure before, but it was gone again at {mender[:9]}.")
    if work.options.deterministic and not search.deterministic:
        notes.append("Despite --deterministic the runs disagreed, so the search allowed for chance.")
    if search.on_good.failed:
        notes.append(f"Older commits fail too, but seldom: in {search.on_good.failed} of {search.on_good.runs} runs.")
    if len(subject.failing) > 1:
        notes.append(
            f"{len(subject.failing)} tests fail. Only the first was followed; the others may have other causes."
        )
    listing = subject.first.trial.record.listing if subject.first else None
    if subject.test and subject.extent is Extent.WHOLE and listing and listing.ran > 1:
        notes.append("The test did not fail alone, so the whole command was run each time.")
    if current.isolation and not current.isolation.is_minimal:
        notes.append("The search among the hunks did not finish, so fewer of them may do.")
    return notes


def _notes_on_hunks(work: Investigation, found: Bisection, enough: int, *, is_merge: bool) -> list[str]:
    notes = ["Both sides pass alone: the fault is in how they combine, or in how the merge was resolved."] * is_merge
    if found.only_tips_the_time:
        notes.append(
            "This commit only tips the time over the limit. That may be noise, or the last of many small steps; "
            "try a limit halfway between the old time and today's."
        )
    if 0 < enough < len(found.hunks):
        first = "hunk" if enough == 1 else f"{enough} hunks"
        notes.append(f"Reverting just the first {first} is enough; the others only let the new code run.")
    if not found.all_hunks:
        notes.append("It changes no file, so the command must depend on git itself, as through a version number.")
    if found.hunks and all(is_test_code(each.path) for each in found.hunks):
        notes.append(
            "Only test code changed. With it carried back, no older commit that can be tested passes. So the test is "
            "wrong, or the fault is older than those commits."
            if any(each.bounds and each.bounds.is_settled and not each.bounds.goods for each in work.rounds)
            else MAY_HAVE_EXPOSED
        )
    return notes + [each for each in work.versions.differences() if "was copied" in each]


def _look_at(work: Investigation, found: Bisection) -> Step:
    assert found.first_bad is not None and found.last_good is not None
    paths = list(dict.fromkeys(each.path for each in found.hunks if each.event is not Event.RENAMED))[:5]
    commit, good = found.first_bad.commit, found.last_good.commit or "HEAD"
    is_merge = commit and len(work.history.parents(commit)) > 1
    words = ("diff", "HEAD") if not commit else ("diff", good[:12], commit[:12]) if is_merge else ("show", commit[:12])
    line = sleuth_line(work.lab, "fix", *work.recipe.words())
    fixing = f"`{line}`" if line else "`sleuth fix`, with the same command,"
    then = f" Then {fixing} proves a revert or a smaller fix." * bool(found.cures)
    return Step(f"Read the change in its context.{then}", _git(work, *words, "--", *paths))


def _git(work: Investigation, *words: str) -> str | None:
    root = work.lab.repository.root
    return shell_line(work.lab, "git", *(() if root.samefile(".") else ("-C", str(root))), *words)


def _committed(work: Investigation, commits: list[str]) -> tuple[str, ...]:
    return tuple(each for each in commits if not work.store.is_uncommitted(each))
