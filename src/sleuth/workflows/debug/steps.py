"""Each step of the table, as a call of the workflow that does it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.locate.budget import Suspect
from sleuth.probes.injected import problems
from sleuth.probes.model import Probe
from sleuth.techniques.bisect.investigation import BisectOptions
from sleuth.techniques.bisect.model import Bisection
from sleuth.techniques.environment.inquiry import compare, compare_with_less
from sleuth.techniques.environment.model import EnvReport
from sleuth.techniques.flaky.model import FlakyReport
from sleuth.techniques.profile.model import Profile, ProfileOptions
from sleuth.techniques.reduce.model import ReduceReport
from sleuth.techniques.report import TechniqueReport
from sleuth.triage.handover import with_placeholder
from sleuth.trials.lab import Conditions, Lab
from sleuth.workflows.bisect import bisect
from sleuth.workflows.debug.inquiry import LEGIBLE_BYTES, Inquiry
from sleuth.workflows.flaky import flaky
from sleuth.workflows.probes_watch import Watch, watch
from sleuth.workflows.profile import profile
from sleuth.workflows.reduce import reduce

_WATCHED_SUSPECTS, _WATCHED_LINES, _WATCHED_NAMES = 3, 3, 4
_NAME = re.compile(r"(?<![\w.'\"])[A-Za-z_]\w*+(?:(?<=\bself)\.\w++|(?<=\bthis)\.\w++)?(?!\s?\()")
_TEXT = re.compile(r""""[^"]*"|'[^']*'|`[^`]*`|#.*|//.*""")
_KEYWORDS = frozenset(
    "and as async await const def else false for function if in is let new not null of or return self this true var "
    "False None True".split()
)


@dataclass(frozen=True, slots=True)
class Performer:
    report: type[TechniqueReport]
    perform: Callable[[Inquiry, Conditions], TechniqueReport]


def _env(inquiry: Inquiry, conditions: Conditions) -> EnvReport:
    failure, other = inquiry.failure, inquiry.options.env
    with Lab.opened(inquiry.folder.repository, conditions) as lab:
        if other is not None:
            return compare(lab, [other], inquiry.followed)
        error = failure.headline() if failure else inquiry.reproduced.report.reproduction.symptom
        return compare_with_less(lab, inquiry.followed, error)


def _flaky(inquiry: Inquiry, conditions: Conditions) -> FlakyReport:
    return flaky(inquiry.followed, inquiry.folder.repository, conditions)


def _profile(inquiry: Inquiry, conditions: Conditions) -> Profile:
    return profile(
        inquiry.recipe, inquiry.folder.repository, conditions, ProfileOptions(good=inquiry.options.diagnosis.good)
    )


def _bisect(inquiry: Inquiry, conditions: Conditions) -> Bisection:
    options = BisectOptions(good=inquiry.options.diagnosis.good, gives_up_on_old_faults=True)
    recipe, found = inquiry.followed, inquiry.result("flaky", FlakyReport)
    # The test and its polluters are much quicker than the whole command. A seed is never pinned like this: any commit
    # that draws one more random number would then be blamed.
    if found and found.polluters and found.reproducer and recipe.serve is None:
        recipe = replace(recipe, command=found.reproducer.words)
    suspects = [(each.path, each.symbol) for each in inquiry.reproduced.report.suspects]
    return bisect(recipe, inquiry.folder.repository, options, conditions, suspects)


def _reduce(inquiry: Inquiry, conditions: Conditions) -> ReduceReport:
    file, recipe, folder = inquiry.input_file or "", inquiry.recipe, inquiry.folder
    output = folder.journal.beside(f".reduced{''.join(re.findall(r'[.][A-Za-z0-9]{1,8}$', file))}")
    output.unlink(missing_ok=True)
    template = replace(recipe, command=with_placeholder(recipe.command, file))
    return reduce(template, folder.repository, conditions, file, folder.shown_path(output), LEGIBLE_BYTES)


def _values(inquiry: Inquiry, conditions: Conditions) -> Watch:
    repository, executed = inquiry.folder.repository, inquiry.reproduced.observed.executed
    suspects = [each for each in inquiry.reproduced.report.suspects if kind_of(each.path) is FileKind.SOURCE]
    probes: list[Probe] = []
    for suspect in suspects[:_WATCHED_SUSPECTS]:
        ran = {line for each in executed if each.failed and each.by_line for line in each.lines.get(suspect.path, ())}
        probes += _probes_in(suspect, ran, repository)
    unfit = problems(probes, repository)
    words = [
        word for e in probes if e.name not in unfit for word in (f"{repository.root / e.path}:{e.line}", *e.capture)
    ]
    if not words:
        raise SleuthError("cannot-probe", "No suspect has a line with a variable to watch.", "")
    return watch(inquiry.followed, repository, conditions, words)


def _probes_in(suspect: Suspect, ran: set[int], repository: Repository) -> Iterator[Probe]:
    """Its own variables, where it is most suspect and where it returns."""
    lines = dict(enumerate(repository.lines(suspect.path)[suspect.start - 1 : suspect.end], suspect.start))
    code = {number: _TEXT.sub("", text[:400]) for number, text in lines.items()}
    returns = (number for number, text in code.items() if re.match(r"\s*(?:return|yield)\b", text))
    chosen = [
        each for each in dict.fromkeys((suspect.line, *returns)) if each != suspect.start and each in (ran or code)
    ]
    for number in sorted(chosen[:_WATCHED_LINES]):
        before = {
            name for at, text in code.items() if at < number for name in _bound(text, is_head=at == suspect.start)
        }
        names = (each for each in _NAME.findall(code.get(number, "")) if each in before or "." in each)
        if capture := tuple(dict.fromkeys(each for each in names if each not in _KEYWORDS))[:_WATCHED_NAMES]:
            yield Probe(name=f"{suspect.path}:{number}", path=suspect.path, line=number, capture=capture)


def _bound(text: str, *, is_head: bool) -> list[str]:
    targets = text.partition("(")[2] if is_head else re.split(r"(?<![=!<>])=(?![=>])| in | of |$", text)[0]
    return _NAME.findall(targets) if is_head or (targets != text and "(" not in targets.replace("for (", "")) else []


TECHNIQUES = {
    "env": Performer(EnvReport, _env),
    "flaky": Performer(FlakyReport, _flaky),
    "profile": Performer(Profile, _profile),
    "bisect": Performer(Bisection, _bisect),
    "reduce": Performer(ReduceReport, _reduce),
    "values": Performer(Watch, _values),
}
