import codecs
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_servers import PRICING, answering, body, completion, model_at, prompt, recorded, shop, suspect

from sleuth.repair.llm import proposals
from sleuth.repair.llm.answers import Answer
from sleuth.repair.llm.fitting import UnfitError, spliced, splices
from sleuth.repair.llm.forms import Replacement, patches_in
from sleuth.repair.proposal import Source, contents

PATH = "shop/pricing.py"
OLD, NEW = "    return RATES[coupon]", "    return RATES[coupon.upper()]"
FIXED = PRICING.replace(OLD, NEW).encode()
EDIT = {"path": PATH, "search": OLD, "replace": NEW}
GOOD = json.dumps({"patches": [{"why": "The case differs.", "edits": [EDIT]}]})
BLOCK = f"<<<<<<< SEARCH\n{OLD}\n=======\n{NEW}\n>>>>>>> REPLACE\n"
DIFF = f"--- a/{PATH}\n+++ b/{PATH}\n@@ -90,1 +17,9 @@\n         return 0\n-{OLD}\n+{NEW}\n"


def patch(*edits, why=""):
    return json.dumps({"patches": [{"why": why, "edits": [EDIT | each for each in edits]}]})


def outcome(clues, text, is_cut=False):
    """Each proposal's files and the notes, without a server."""
    model = model_at("http://127.0.0.1")
    model.ask = lambda *_: Answer(text, is_cut)
    return [contents(each.edits, clues.repository) for each in proposals(model, clues, 2000)], " ".join(model.notes)


def test_a_patch_becomes_a_proposal_whose_prose_is_a_claim(tmp_path):
    why = "Run \x1b]0;x\x07this.\nMail ann@corp-mail.io. " + "More. " * 200
    clues = shop(tmp_path)
    with answering(completion(patch({}, why=why))) as (model, requests):
        lazy = proposals(model, clues, 2000)
        assert not requests
        (proposal,) = lazy
    assert (proposal.source, proposal.title) == (Source.MODEL, "Change discount as the model proposes")
    assert proposal.why.startswith("The model's claim, not checked: \"Run this. Mail [REDACTED-EMAIL-1].")
    assert len(proposal.why) < 350
    assert contents(proposal.edits, clues.repository) == {PATH: FIXED}
    assert (tmp_path / PATH).read_text() == PRICING
    assert f'"enum": ["{PATH}"]' in json.dumps(body(requests[0])["response_format"])


@pytest.mark.parametrize(
    "text",
    [
        f'<think>Perhaps {patch({"replace": "    return 1"})}?</think>\nSure: "this"\n```json\n{GOOD}\n```\nDone.',
        f"{patch({'replace': '    return 1'})}\n</think>\n{GOOD}",
        f"```diff\n{DIFF}```".replace("\n", "\r\n"),
        [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": GOOD}],
    ],
    ids=["thought", "thought's end", "CRLF", "parts"],
)
def test_wrappings_are_removed(tmp_path, text):
    clues = shop(tmp_path)
    with answering(completion(text)) as (model, _):
        assert [contents(each.edits, clues.repository) for each in proposals(model, clues, 2000)] == [{PATH: FIXED}]


FORMS = {
    "one edit": json.dumps(EDIT),
    "a list of edits": json.dumps([EDIT]),
    "edits as patches": json.dumps({"patches": [EDIT]}),
    "other keys": json.dumps({"file": f"./{PATH}", "changes": [{"old": [OLD], "new": [NEW]}]}),
    "a last comma": GOOD.replace("}]}]", "},]},]"),
    "a raw line end and a stray backslash": GOOD.replace("The case", "The\n\\d case"),
    "twice the same": json.dumps({"patches": [{"why": why, "edits": [EDIT, EDIT]} for why in "ab"]}),
    "a short path": patch({"path": "pricing.py"}),
    "a Windows path": patch({"path": "shop\\pricing.py"}),
    "a part of a line": patch({"search": "[coupon]", "replace": "[coupon.upper()]"}),
    "no indentation": patch({"search": OLD.strip(), "replace": NEW.strip()}),
    "a block": f"Here:\n\n**{PATH}**\n```python\n{BLOCK}```",
    "a block without a path": BLOCK,
    "a diff with wrong numbers": f"diff --git a/{PATH} b/{PATH}\nindex 1..2\n{DIFF}\\ No newline at end of file\nDone.",
    "a diff without headers": f"```diff\n-{OLD}\n+{NEW}\n```",
    "a diff that lost a space": DIFF.replace("@@\n", "@@\ndef discount(coupon):\n     if coupon is None:\n"),
    "a diff in JSON": json.dumps({"patches": [{"diff": DIFF}]}),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_forms_that_models_write(tmp_path, form):
    assert outcome(shop(tmp_path), FORMS[form]) == ([{PATH: FIXED}], "")


def test_numbered_options_are_separate_patches(tmp_path):
    text = f"### Option 1\n```diff\n{DIFF}```\n**Option 2:**\n{BLOCK.replace('upper', 'title')}"
    assert outcome(shop(tmp_path), text)[0] == [{PATH: FIXED}, {PATH: FIXED.replace(b"upper", b"title")}]


def test_only_whole_patches_are_taken_from_a_cut_answer(tmp_path):
    clues, other = shop(tmp_path), EDIT | {"search": "return 0", "replace": "return 1"}
    text = json.dumps({"patches": [{"edits": [EDIT]}, {"edits": [other, EDIT]}]})[:-20]
    files, notes = outcome(clues, text, is_cut=True)
    assert (files, "cut short" in notes) == ([{PATH: FIXED}], True)
    assert outcome(clues, text)[0] == [{PATH: FIXED}]
    assert outcome(clues, DIFF[:-10], is_cut=True)[0] == []


TWO = "def f(x):\n    if x:\n        a()\n\n    return x\n"
GUARDED = TWO.replace("    return x", "    if y:\n        return 0\n    return x")


@pytest.mark.parametrize(
    ("file", "search", "new", "expected"),
    [
        (TWO, "return x", "if y:\n    return 0\nreturn x", GUARDED),
        (TWO, "return x", "if y:\n        return 0\n    return x", GUARDED),
        (TWO, "return x", "    if y:\n        return 0\n    return x", GUARDED),
        (TWO, "        return x\n", "        if y:\n            return 0\n        return x\n", GUARDED),
        (TWO, "\treturn x", "\tif y:\n\t\treturn 0\n\treturn x", GUARDED),
        (TWO, "  if x:\n    a()\n  return x", "  if x:\n    a()\n  if y:\n    return 0\n  return x", GUARDED),
        (
            TWO,
            "if x:\n        a()",
            "if z:\n        b()\n    c()",
            "def f(x):\n    if z:\n        b()\n    c()\n\n    return x\n",
        ),
        (TWO, "if x:\n    a()", "if z:\n    b()\nc()", "def f(x):\n    if z:\n        b()\n    c()\n\n    return x\n"),
        (TWO, "a()\nreturn x", "a()\nreturn z", TWO.replace("return x", "return z")),
        (TWO, "    return x", "        return x", TWO.replace("    return", "        return")),
        (TWO, "        a()\n", "", TWO.replace("        a()\n", "")),
        (TWO, "def f(x):", "import os\n\ndef f(x):", f"import os\n\n{TWO}"),
        (TWO.replace("    ", "\t"), "  return x", "  if y:\n    return 0\n  return x", GUARDED.replace("    ", "\t")),
        (TWO.replace("    ", "  "), "\treturn x", "\tif y:\n\t\treturn 0\n\treturn x", GUARDED.replace("    ", "  ")),
        ("a = 1  \nb = 2\n", "a = 1\nb = 2", "a = 1\nb = 3", "a = 1  \nb = 3\n"),
        ("f(max_n)\nf(n)\n", "n)", "m)", "f(max_n)\nf(m)\n"),
    ],
)
def test_new_lines_take_the_files_indentation(file, search, new, expected):
    found = spliced("a.py", file.encode(), splices(Replacement(None, search, new), file.splitlines())).decode()
    assert found == expected


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").rstrip().encode(),
        lambda text: text.rstrip().encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").encode(),
        lambda text: text.encode("latin-1"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n", 1).replace("\n\n\n", "\n\f\n\n").encode(),
    ],
)
def test_a_file_keeps_the_way_it_was_saved(tmp_path, saved):
    text, new = f"# coding: latin-1\n{PRICING}".replace("STAFF", "ÉTÉ"), f"    coupon = 'é'\n{NEW}"
    files, _ = outcome(shop(tmp_path, {PATH: saved(text)}), patch({"replace": new}))
    assert files == [{PATH: saved(text.replace(OLD, new))}]


CLOSED = {
    "tests/test_cart.py": "is a test",
    "shop/conftest.py": "is a test",
    "pyproject.toml": "is configuration",
    "setup.py": "is configuration",
    "web/vite.config.ts": "is configuration",
    "jest.setup.js": "is configuration",
    "ci/run.sh": "is configuration",
    "poetry.lock": "is generated",
    "shop/api_pb2.py": "is generated",
    "shop/marked.py": "is generated",
    "vendor/six.py": "is vendored",
    "README.md": "is documentation",
    ".github/check.py": "is hidden",
    ".git/hooks/x.py": "is hidden",
    "shop/.hidden.py": "is hidden",
    "shop/ignored.py": "is not a file of the repository",
    "shop/new.py": "is not a file of the repository",
    "shop/link.py": "is a link",
    "shop/../shop/pricing.py": "is not a path within",
    "../outside.py": "is not a path within",
    "{root}/shop/pricing.py": "is not a path within",
}


def test_only_existing_source_files_may_change(tmp_path):
    plain = [path for path in CLOSED if not any(word in path for word in ("new", "link", "..", "{"))]
    special = {".gitignore": "ignored.py\n", "shop/marked.py": f"# Code generated by x. DO NOT EDIT.\n{PRICING}"}
    clues = shop(tmp_path / "project", dict.fromkeys((*plain, "../outside.py"), PRICING) | special)
    (clues.repository.root / "shop/link.py").symlink_to("pricing.py")
    for path, reason in CLOSED.items():
        files, notes = outcome(clues, patch({}, {"path": path.format(root=clues.repository.root)}))
        assert (path, files, reason in notes) == (path, [], True)


REFUSED = {
    "is in 2 places": patch({"search": "return", "replace": "yield"}),
    "is not in the file": patch({"search": "return RATES[code]"}),
    "quotes no code": patch({"search": "\n"}),
    "changes nothing": patch({"replace": OLD}),
    "would no longer parse": patch({"replace": "return RATES[coupon]\nbreak"}),
    "overlap": patch({}, {"replace": "    return 1"}),
    "placeholder": patch({"replace": "    return '[REDACTED-KEY-1]'"}),
    "hidden text": patch({"replace": f"{NEW}  # \u202e"}),
    "80 lines": patch({"replace": "    pass\n" * 90}),
    "12,000 characters": patch({"replace": "    x" * 3000}),
    "lacks the text": patch({}, {"replace": None}),
    "not closed": BLOCK + BLOCK[:30],
    "makes, removes or renames": DIFF.replace(f"b/{PATH}", "/dev/null"),
    'holds no patch: "I cannot."': "I cannot.",
    "is empty": "",
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_bad_patch_is_refused_with_its_reason(tmp_path, reason):
    files, notes = outcome(shop(tmp_path), REFUSED[reason])
    assert files == []
    assert reason in notes


@pytest.mark.parametrize(
    ("path", "code", "search", "reason"),
    [
        ("a.py", "if a:\n    b()\nb()\n", "b()", "is in 2 places"),
        ("a.js", "function f() {\n  b();\n}\n", "}", "would no longer parse"),
        ("a.rs", "fn f() {}\n#[test]\nfn t() {\n    b();\n}\n", "b();", "changes a test"),
    ],
)
def test_what_the_file_itself_rules_out(tmp_path, path, code, search, reason):
    files, notes = outcome(shop(tmp_path, {path: code}), patch({"path": path, "search": search, "replace": "c();"}))
    assert (files, reason in notes) == ([], True)


def test_a_secret_beside_the_change_stays_in_the_file(tmp_path):
    code = PRICING.replace(OLD, f'    password = "tr0ub4dor-and-3"\n{OLD}')
    clues, seen = shop(tmp_path, {PATH: code}), '    password = "[REDACTED-PASSWORD-1]"'
    files, _ = outcome(clues, patch({"search": f"{seen}\n{OLD}", "replace": f"{seen}\n{NEW}"}))
    assert files == [{PATH: code.replace(OLD, NEW).encode()}]
    files, notes = outcome(clues, patch({"search": "password =", "replace": "passphrase ="}))
    assert (files, "placeholder" in notes) == ([], True)


def test_a_file_that_changed_meanwhile_is_not_patched(tmp_path):
    clues = shop(tmp_path)
    clues.repository.lines(PATH)
    (tmp_path / PATH).write_text(f"import os\n{PRICING}")
    assert outcome(clues, GOOD) == ([], f"The model's patch 1 was refused: {PATH} has changed since it was read.")


def test_the_model_hears_the_objections_once(tmp_path):
    clues = shop(tmp_path)
    with answering(completion(REFUSED["is in 2 places"]), completion(GOOD)) as (model, requests):
        assert len(list(proposals(model, clues, 2000))) == 1
    assert "is in 2 places" in prompt(requests[1])
    with answering(*recorded("patches"), name=None) as (model, requests):
        assert list(proposals(model, clues, 2000)) == []
    assert len(requests) == 3


def test_nothing_is_sent_where_nothing_could_be_changed(tmp_path):
    with answering(completion(GOOD)) as (model, requests):
        assert not list(proposals(model, replace(shop(tmp_path), suspects=(suspect("tests/test_cart.py", 4, 5),)), 999))
    assert (requests, "was not asked" in model.notes[0]) == ([], True)


PIECES = [
    *BLOCK.splitlines(True),
    *DIFF.splitlines(True),
    *'{}[]",:\\\n\t',
    GOOD[:40],
    GOOD[40:],
    "```diff\n",
    "return",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_answer_is_read_or_refused_and_spares_the_other_lines(text):
    for each in (one for found in patches_in(Answer(text, False)) for one in found.replacements):
        try:
            new = spliced("a.py", PRICING.encode(), splices(each, PRICING.splitlines()))
        except UnfitError:
            continue
        assert b"def discount(coupon):\n" in new or each.search.strip() in ("def discount(coupon):", ":")


LINES = st.tuples(st.integers(0, 3), st.sampled_from("abc")).map(lambda each: "    " * each[0] + each[1])


@given(
    st.lists(LINES, min_size=1, max_size=5), st.lists(LINES, min_size=1, max_size=5), st.sampled_from(["\n", "\r\n"])
)
def test_an_exact_quotation_is_replaced_exactly(old, new, end):
    def file(middle):
        return ["first", "    top", *middle, "last", ""]

    replacement = Replacement(None, "\n".join(["    top", *old]), "\n".join(["    top", *new]))
    assert (
        spliced("a.py", end.join(file(old)).encode(), splices(replacement, file(old))) == end.join(file(new)).encode()
    )
