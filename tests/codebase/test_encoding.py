"""Source files as people save them: read with their compiler's line numbers, and edited without harm to the rest."""

import codecs
import random

import pytest
from support import commit

from sleuth.codebase.changes.differences import Differences
from sleuth.codebase.changes.window import Window
from sleuth.codebase.encoding import encoding_of
from sleuth.codebase.repository import Repository, decode_source
from sleuth.codebase.symbols import symbols_in
from sleuth.failure.model import Failure, Frame, Kind
from sleuth.locate.budget import Suspect
from sleuth.locate.model import Confidence
from sleuth.probes.injected import problems
from sleuth.probes.model import Probe
from sleuth.probes.written.cutting import without
from sleuth.probes.written.scan import scan
from sleuth.repair import edits, templates
from sleuth.repair.clues import Clues
from sleuth.repair.diffs import diff_between
from sleuth.repair.llm.fitting import Splice, spliced
from sleuth.repair.proposal import contents
from sleuth.repair.regression.draft import inserted
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.scratch.tree import Versions

PYTHON = "def first():\n    return 'é'\n\n\ndef second(user):\n    return user.age + 1\n"
SCRIPT = "function first() {\n  return 1 // one\n}\nfunction second(a) {\n  return a\n}\n"
FORMS = {
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "CR and a mark": lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
    "CRLF and Latin-1": lambda text: text.replace("\n", "\r\n").encode("latin-1"),
    "UTF-16": lambda text: text.encode("utf-16"),
}


def saved(root, path, content):
    (root / path).write_bytes(content)
    return Repository(root)


def test_any_bytes_come_back():
    draw = random.Random(1)
    starts = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_BE, b"# coding: koi8-r\r", b"# coding: hex\n", b"#coding:utf-7\n")
    pieces = (b"a", b"\r", b"\r\n", b"\0", b"\x81", b"\xe9", "é".encode(), b"+2AA-")
    for _ in range(500):
        content = draw.choice(starts) + b"".join(draw.choices(pieces, k=draw.randrange(5)))
        encoding = encoding_of("a.py", content)
        assert encoding.mark + encoding.encode(encoding.decode(content).encode().decode()) == content


def test_lines_and_text_are_those_of_the_languages_own_tools(tmp_path):
    for path, code, spans in (("a.py", PYTHON, [(1, 2), (5, 6)]), ("a.js", SCRIPT, [(1, 3), (4, 6)])):
        text = saved(tmp_path, path, FORMS["CR"](code)).text(path)
        assert [(each.start, each.end) for each in symbols_in(path, text)] == spans
    assert len(saved(tmp_path, "a.rs", b"fn a() {}\rfn b() {}\r").lines("a.rs")) == 1
    declared = "# coding: koi8-r\nname = 'Юля'\n"
    assert decode_source(declared.encode("koi8-r"), "a.py") == declared


def test_a_change_in_a_cr_only_file_has_its_own_lines_and_commit(tmp_path):
    texts = [PYTHON, PYTHON.replace("+ 1", "- 1"), PYTHON.replace("+ 1", "- 1").replace("'é'", "None")]
    commits = []
    for number, text in enumerate(texts):
        saved(tmp_path, "a.py", FORMS["CR"](text))
        commits.append(commit(tmp_path, f"Step {number}"))
    differences = Differences(Repository(tmp_path), Window(commits[0], "test"))
    [hunks] = differences.files()
    assert [(each.start, each.added, differences.commit_of(each).hash) for each in hunks] == [
        (2, ("    return None",), commits[2]),
        (6, ("    return user.age - 1",), commits[1]),
    ]


def test_the_diff_of_a_cr_only_file_can_be_read(tmp_path):
    commit(tmp_path, "Start", {"a.py": FORMS["CR"](PYTHON)})
    with Lab.opened(saved(tmp_path, "a.py", FORMS["CR"](PYTHON.replace("+ 1", "- 1"))), Conditions()) as lab:
        versions = Versions(lab)
        diff = diff_between(versions, versions.store.head, versions.store.snapshot)
    assert diff.endswith(" def second(user):\n-    return user.age + 1\n+    return user.age - 1\n")


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_editor_gives_what_it_gives_for_a_clean_file(tmp_path, form):
    message, frame = "'NoneType' object has no attribute 'age'", Frame(path="a.py", line=6)
    failure = Failure(language="python", kind=Kind.TEST, error_type="AttributeError", message=message, frames=(frame,))
    fields = {"symbol": None, "confidence": Confidence.LOW, "reason": "", "code": (), "omitted_lines": 0, "signals": ()}
    suspect = Suspect(path="a.py", start=5, end=6, line=6, **fields)

    def results(content):
        repository = saved(tmp_path, "a.py", content)
        clues = Clues(repository=repository, symptom="", failures=(failure,), suspects=(suspect,))
        found = [list(each.proposals(clues)) for each in (templates, edits)]
        assert all(found)
        made = [contents(each.edits, repository)["a.py"] for proposals in found for each in proposals]
        return [*made, spliced("a.py", content, [Splice(5, 6, ("    age = 1", "    return age"))])]

    assert results(form(PYTHON)) == [form(each.decode()) for each in results(PYTHON.encode())]
    found = scan("a.py", form(PYTHON.replace("    return user", "    diag('H1', 'seen', user=user)\n    return user")))
    assert without(found.source, [each.node for each in found.sites]) == form(PYTHON)


def test_a_cr_only_file_takes_a_probe_and_a_test(tmp_path):
    repository = saved(tmp_path, "a.js", FORMS["CR"](SCRIPT))
    assert problems([Probe(name="seen", path="a.js", line=5)], repository) == {}
    edit = inserted(repository, "a.js", [(3, 3, ["test()"])])
    assert contents([edit], repository)["a.js"] == FORMS["CR"](SCRIPT.replace("}\n", "}\ntest()\n", 1))
