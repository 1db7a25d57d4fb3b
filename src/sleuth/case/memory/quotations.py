"""Whether text without a trace tells of a past failure."""

import posixpath
import re
from functools import cached_property, lru_cache

from sleuth.case.memory.model import Likeness, Match
from sleuth.case.memory.past import Past
from sleuth.failure.fingerprint import stable_text
from sleuth.failure.model import Failure
from sleuth.triage.patterns.catalogue import built_in_candidates
from sleuth.triage.patterns.matching import Matcher
from sleuth.triage.patterns.subjects import loose_lines
from sleuth.triage.patterns.wording import Vocabulary
from sleuth.trials.recipe import Recipe

_LINE_CHARS, _TEXT_CHARS = 400, 40_000
_LEAST_OWN_WORDS, _LEAST_REPORT_WORDS, _LONGEST_REPORT = 2, 4, 2000
_WORD = re.compile(r"[^\W\d_]{2,}+")
_NAME = re.compile(r"\w++(?>\.[a-z]{1,4}\b)?")
_PRINTED = re.compile(r"(?: after printing|^its output matches --fails-if): (.+)")
_DENIAL = re.compile(r"(?:\b(?:no|not|never|without|unlike)|n't)(?: \w{1,12}+){0,3} ?$", re.IGNORECASE)
_CODES = re.compile(r"(?<![\w.:-])[45]\d\d(?![\w.:-])")
_FILLER = frozenset(
    "a an the is are was were be been it its this that these those of to in on at for with by from as and or we our "
    "you they their my me has have had do does did when again back still now today please bug issue some any".split()
)
_NEGATIONS = frozenset("no not never without cannot nothing none".split())
_OF_ANY_FAILURE = frozenset(
    "error errors exception fatal panic fail fails failed failure failures failing test tests passed skipped total "
    "ran build command process script job task step run running exit exited code status make npm err elifecycle "
    "recipe target all see above below log logs more details information found invalid unknown unexpected expected "
    "actual got value values input argument arguments type object null nil undefined true false something went "
    "wrong internal server request response bad timeout timed out could can unable due previous compile compilation "
    "aborted abort occurred check assert assertion equal equals should must implemented supported yet try help "
    "usage warning warnings complete completed finished done seconds time result results output mismatch state "
    "operation but want".split()
)
_COMMON = _FILLER | _NEGATIONS | _OF_ANY_FAILURE


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:_LINE_CHARS]


@lru_cache(256)
def is_own_wording(line: str) -> bool:
    """As opposed to what a runtime, a library or a tool prints for many causes."""
    said = line.partition(": ")[2] if re.match(r"[\w.$]++: ", line) else line
    if len({each.lower() for each in _WORD.findall(stable_text(said))} - _COMMON) < _LEAST_OWN_WORDS:
        return False
    hits = Matcher(built_in_candidates(Vocabulary(line))).hits(line)
    # A pattern may know no more of it than its type.
    return not any(each.end > len(line) - len(said) for each in hits)


def printed_in(ending: str | None) -> str | None:
    """The line of a run's output by which its failure is known."""
    found = _PRINTED.search(ending or "")
    return first_line(found[1]) if found else None


def can_be_seen(past: Past) -> bool:
    return past.failure is not None or is_own_wording(printed_in(past.ending) or "")


class Text:
    """A report or lines of a log."""

    def __init__(self, text: str) -> None:
        self.raw = text[:_TEXT_CHARS]

    def quotes(self, line: str) -> bool:
        """Ids and amounts aside, as an error that happened."""
        if not (words := _WORD.findall(line.lower())) or max(words, key=len) not in self._lowered:
            return False
        wanted, codes = _plain(line), set(_CODES.findall(line))
        for raw, plain in self._lines:
            lead, found, _ = plain.partition(wanted)
            if found and not _DENIAL.search(lead[-60:]) and codes <= set(_CODES.findall(raw)):
                return True
        return False

    def tells_of(self, failure: Failure) -> str | None:
        """A clause. A common error counts only with the name of its place."""
        headline, message = first_line(failure.headline()), first_line(failure.message)
        if not message or not self.quotes(message):
            return None
        if is_own_wording(headline):
            return "the same message"
        frame = failure.origin_frame()
        names = (frame.function, posixpath.basename(frame.path or "")) if frame else ()
        places = (re.split(r"::|\.(?=\w{5})", each)[-1] for each in (*names, failure.test) if each)
        named = next((each for each in places if self._names(each)), None)
        return f"the same error, with the name {named}" if named and self.quotes(headline) else None

    def retells(self, report: str) -> bool:
        """One sentence holds every word of a short report that carries meaning, and little else."""
        wanted = _stems(report) if len(report) <= _LONGEST_REPORT else set()
        if len(wanted - _COMMON) < _LEAST_REPORT_WORDS - 1 or len(wanted) < _LEAST_REPORT_WORDS:
            return False
        return any(
            wanted <= each and len(each) <= 1.5 * len(wanted) + 1 and not (each - wanted) & _NEGATIONS
            for each in self._sentences
        )

    def _names(self, name: str) -> bool:
        """A function that is called by an everyday word must be written as code."""
        if name not in self._tokens:
            return False
        is_a_word = name.isalpha() and (name.islower() or name.istitle())
        return not is_a_word or any(each in self.raw for each in (f"{name}(", f"`{name}`", f".{name}", f" in {name}"))

    @cached_property
    def _lowered(self) -> str:
        return self.raw.lower()

    @cached_property
    def _tokens(self) -> set[str]:
        return {*_NAME.findall(self.raw), *re.findall(r"\w++", self.raw)}

    @cached_property
    def _lines(self) -> list[tuple[str, str]]:
        return [(line, _plain(line)) for line, _ in loose_lines(self.raw)]

    @cached_property
    def _sentences(self) -> list[set[str]]:
        return [_stems(each) for each in (self.raw[: 2 * _LONGEST_REPORT], *re.split(r"[.!?]\s|\n", self.raw))]


def told_in(past: Past, text: Text) -> Likeness | None:
    if past.failure and (how := text.tells_of(past.failure)):
        return Likeness(Match.SIMILAR, f"the text has no trace, but {how}")
    line = None if past.failure else printed_in(past.ending)
    if line and text.quotes(line) and is_own_wording(line):
        return Likeness(Match.SIMILAR, "the text has the line that the case's command printed")
    return None


def ended_alike(past: Past, recipe: Recipe, ending: str) -> Likeness | None:
    """For runs that print no trace. Every wrong output has one fingerprint, so the command and the words decide."""
    if past.failure or not (past.command and past.ending) or past.command.words != recipe.command:
        return None
    asked = ("fails_if", "passes_if", "expected_file", "slower_than")
    if any(past.command.options.get(each) != getattr(recipe, each) for each in asked):
        return None
    if past.ending != ending and (recipe.expected is not None or _plain(past.ending) != _plain(ending)):
        return None
    if recipe.judges_the_whole_run or is_own_wording(printed_in(ending) or ""):
        return Likeness(Match.SAME, "the same command fails in the same way")
    return None


def _plain(text: str) -> str:
    """With a space at each end, so that only whole words are found in it."""
    return " ".join(("", *re.findall(r"[\w#]++", stable_text(text).lower()), ""))


def _stems(text: str) -> set[str]:
    words = {*_WORD.findall(re.sub(r"n['’]t\b", " not", text.lower())), *re.findall(r"\b\d{1,9}\b", text)} - _FILLER
    return {each if each in _COMMON else re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", each) for each in words}
