"""`patterns learn`."""

import random
import tomllib

import pytest
from journals import SHOP, START, closed_case, reading_of, trace
from preloaded import sleuth
from support import write

from sleuth.case.entries import Noted, Opened, Topic
from sleuth.case.journal import Journal
from sleuth.case.memory.learning import matching
from sleuth.case.memory.past import Past
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.model import Failure, Frame, Kind
from sleuth.failure.redaction import Redactor
from sleuth.triage.patterns.advice import advise
from sleuth.triage.patterns.wording import Wording
from sleuth.workflows.patterns import list_patterns
from sleuth.workflows.patterns_learn import learn

RATE = ("shop.py", 3, "discount", "return RATES[coupon]")
BOOK = ("shop.py", 7, "book", SHOP.split("\n")[6].strip())
SETTING = ("shop.py", 11, "setting", "return SETTINGS[key]")


def learnt(root, text, **more):
    write(root, {"shop.py": SHOP})
    closed_case(root, text, Noted(text='The {table} says "é\\".', topic=Topic.WHY), **more)
    return learn(more.get("name", "old"), Repository(root))


def advised(root, text):
    found, repository = reading_of(text, root), Repository(root)
    return advise(found.failures, found.prose, repository, Quoter(repository, Redactor()))[0][0]


@pytest.mark.parametrize(
    ("error", "wording"),
    [
        (
            "LedgerError: ledger sales is closed for period 12",
            "LedgerError: ledger {_} is closed for period {_:number}",
        ),
        ("OSError: tenant 'a b' lacks /srv/x.db {2}", "OSError: tenant '{_:text}' lacks {_} {{{_:number}}}"),
        ("ApiError: status 503 from billing, id 9f3a77c1.", "ApiError: status 503 from billing, id {_}."),
    ],
)
def test_the_variable_parts_become_blanks(tmp_path, error, wording):
    assert tomllib.loads(learnt(tmp_path, trace(error, BOOK)).toml)["patterns"]["old"]["match"] == wording


def test_a_common_error_is_tied_to_its_place(tmp_path):
    learnt(tmp_path, trace("KeyError: 'vip'", RATE))
    (tmp_path / "sleuth-patterns.toml").write_bytes(sleuth("patterns", "learn", "old", cwd=tmp_path).stdout)
    assert list_patterns(Repository(tmp_path)).problems == ()
    own = advised(tmp_path, trace("KeyError: 'gold'", RATE))
    assert (own.pattern, own.cause) == ("old", 'The {table} says "é\\".')
    assert advised(tmp_path, trace("KeyError: 'vip'", SETTING)).pattern != "old"
    again = learn("old", Repository(tmp_path))
    assert again.name == "old-2" and "matches this failure already" in again.notes[0]


def test_what_cannot_be_learnt(tmp_path):
    with pytest.raises(SleuthError, match="no wording or place of its own"):
        learnt(tmp_path, "", ending="it exited with status 2 after printing: make: *** [all] Error 2")
    Journal(tmp_path, "open").append(*START)
    with pytest.raises(SleuthError, match="neither a cause nor a fix"):
        learn("open", Repository(tmp_path))


def test_a_drafted_wording_matches_its_own_message():
    dice = random.Random(1)
    parts = [*"{ } ' \" ` $ ^ | 12 0x1f a/b.c tenant é ( ) = , . : - \\ [REDACTED-EMAIL-1] 'x' ''".split(), *" " * 12]
    for _ in range(150):
        text = "Oops: " + "".join(dice.choices(parts, k=dice.randrange(1, 12))).strip() + dice.choice(("", " end"))
        failure = Failure(language="python", kind=Kind.CRASH, frames=(Frame(path="a.py", function="f"),))
        wording = matching(Past(failure=failure), text.strip())["match"]
        assert Wording(wording).search(text), (text, wording)


def test_a_case_that_was_opened_again_still_teaches_its_fix(tmp_path):
    before = learnt(tmp_path, trace("KeyError: 'vip'", RATE)).toml
    Journal(tmp_path, "old").append(Opened())
    assert learn("old", Repository(tmp_path)).toml == before and "coupon.upper()" in before
