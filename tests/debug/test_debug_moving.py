"""An option's lines, in a file that has changed since."""

import random

from support import write

from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.repair import shelf
from sleuth.repair.proposal import Edit, edited
from sleuth.workflows.fix.moving import anchored, moved


def after(root, old, fixed, now):
    """The file `now`, with the edit that made `fixed` of `old`."""
    write(root, {"a.txt": old})
    one = shelf.Kept(None, (Edit.between("a.txt", old, fixed),), {"a.txt": shelf.digest_of(old)})
    one = anchored(one, Repository(root), Redactor())
    write(root, {"a.txt": now})
    edits = moved(one, Repository(root))
    return edits and edited(now, edits)


def test_an_edit_follows_its_line_through_changes_of_any_other(tmp_path):
    chance = random.Random(1)
    for _ in range(40):
        ending, count = chance.choice((b"\n", b"\r\n")), chance.randint(2, 9)
        lines = [b"caf\xe9 %d = 1" % at for at in range(count)]
        own, other = chance.sample(range(count), 2)
        fix, change = {own: b"caf\xe9 %d = 22" % own}, {other: ending.join([b"new"] * chance.randint(1, 3))}
        last = chance.choice((b"", ending))
        old, fixed, now, both = (
            ending.join(each.get(at, line) for at, line in enumerate(lines)) + last
            for each in ({}, fix, change, fix | change)
        )
        assert after(tmp_path, old, fixed, now) == both


def test_it_is_not_guessed_where_its_line_changed_has_a_twin_or_holds_a_secret(tmp_path):
    assert after(tmp_path, b"a\nb = 1\nc\n", b"a\nb = 2\nc\n", b"a\nb = 1 + x\nc\n") is None
    assert after(tmp_path, b"a\nb = 1\nc\n", b"a\nb = 2\nc\n", b"x\nb = 1\nb = 1\ny\n") is None
    secret = b"password = 'Zq8v2LmX91bTr4Kd'; b = %d\n"
    assert after(tmp_path, secret % 1, secret % 2, b"a\n" + secret % 1) is None
