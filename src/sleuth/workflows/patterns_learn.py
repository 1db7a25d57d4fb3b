"""`patterns learn`: a pattern for the project's file, from what a case found. It writes nothing."""

from dataclasses import dataclass

from sleuth.case.memory.learning import Table, as_toml, error_text, free_name, matching, sentence, surroundings
from sleuth.case.memory.lesson import Lesson, lesson_of
from sleuth.case.memory.past import past_of
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import rewritten
from sleuth.phrasing import listed
from sleuth.triage.model import FailureClass
from sleuth.triage.patterns.catalogue import PROJECT_FILE, built_in_patterns, project_patterns
from sleuth.triage.patterns.checking import check
from sleuth.triage.patterns.matching import Matcher
from sleuth.triage.patterns.pattern import pattern_from
from sleuth.triage.patterns.subjects import is_compared_value
from sleuth.triage.shell import mention
from sleuth.untrusted_toml import parse_toml
from sleuth.workflows.case.folder import Folder


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    case: str
    name: str
    toml: str
    matched: str
    """The case's own failure, as the pattern matched it."""
    notes: tuple[str, ...]


def learn(name: str, repository: Repository) -> Draft:
    folder = Folder(name, repository)
    case = folder.read()
    # To open it again takes its fix back, though that is still all that was learnt.
    if case.is_reproduction_old and not lesson_of(case).remedy:
        case = case.as_it_was_closed()
    lesson, past = rewritten(lesson_of(case), folder.safe), rewritten(past_of(case.entries), folder.safe)
    if not (lesson.cause or lesson.why or lesson.remedy):
        note = mention(repository, "case note", name, "TEXT --as why")
        remedy = f"Verify a fix, or write the cause down with: {note}"
        raise SleuthError("nothing-learnt", f"The case '{name}' has neither a cause nor a fix.", remedy)
    text = error_text(past)
    keys = matching(past, text) if text else None
    if text is None or keys is None:
        raise _no_pattern(name, "has no wording or place of its own by which a pattern could tell it from others")
    own, _ = project_patterns(repository)
    title = free_name(name, {each.name for each in (*own, *built_in_patterns())})
    advice = _advice(case, lesson)
    head = {"class": _class(case, has_trace=past.failure is not None), "match": keys.pop("match")}
    toml = as_toml(
        title, {**head, **({"requires": keys.pop("requires")} if "requires" in keys else {}), **advice, **keys}
    )
    try:
        pattern = pattern_from(title, parse_toml(toml)["patterns"][title], PROJECT_FILE, built_in=False)
    except ValueError as error:
        raise _no_pattern(name, f"gives no valid pattern. {str(error).rstrip('.')}") from None
    around = surroundings(past, repository)
    hits = Matcher([pattern]).hits(text, around)
    hits = [each for each in hits if not (past.failure and is_compared_value(each, past.failure))]
    if not hits or check([pattern]):
        raise _no_pattern(name, "is not matched by the pattern that was drafted from it")
    notes = [f"It clashes with the project's file. {each}" for each in set(check([*own, pattern])) - set(check(own))]
    if known := [each.pattern.name for each in Matcher(own).hits(text, around)]:
        notes.insert(0, f"The project's pattern {listed(known)} matches this failure already.")
    if lesson.cause is None:
        notes.append("No experiment confirmed the cause, so check that sentence.")
    return Draft(case=name, name=title, toml=toml, matched=hits[0].quote, notes=tuple(map(folder.safe, notes)))


def _advice(case: Case, lesson: Lesson) -> Table:
    fix, test = lesson.fix, lesson.regression_test
    first = f"See whether the fix in {listed(fix.files)} is still there." if fix else "See whether that cause holds."
    sentences = {
        "cause": lesson.cause or lesson.why or f"It is the failure of the case {case.name}, whose cause is not known.",
        "check": f"Run {test}. {first}" if test else first,
        "fix": lesson.remedy or "Mend that cause; no fix is on record.",
        "prevention": lesson.prevention or (f"Keep {test} in the suite." if test else "Add a test that shows it."),
    }
    return {key: sentence(each) for key, each in sentences.items()}


def _class(case: Case, *, has_trace: bool) -> str:
    if case.failure_class != FailureClass.UNCLASSIFIED:
        return case.failure_class
    return (FailureClass.RUNTIME_CRASH if has_trace else FailureClass.LOGIC_ERROR).value


def _no_pattern(name: str, predicate: str) -> SleuthError:
    remedy = f"Write one by hand in {PROJECT_FILE}. A closed case is remembered without one."
    return SleuthError("no-pattern", f"The failure of '{name}' {predicate}.", remedy)
