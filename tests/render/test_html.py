"""What the pages say. `test_html_browser` has what only a browser can tell."""

import json
import re
from dataclasses import replace

import pytest
from debugging import CHECK, regressed
from hypothesis import given
from hypothesis import strategies as st
from investigating import FIXED, SHOP, Shop
from journals import START
from pages import VARIANTS, Parsed, filled, headings, listing, marks_in, text_of
from preloaded import sleuth
from support import commit, write

from sleuth.case.journal import Journal
from sleuth.case.model import Card, Quote
from sleuth.case.verdicts import Verdict
from sleuth.codebase.repository import Repository
from sleuth.failure.causes import group
from sleuth.failure.execution import Executed
from sleuth.failure.inert import inert
from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.locate.budget import quote
from sleuth.locate.executed.ranking import rank_executed
from sleuth.locate.model import Evidence
from sleuth.render.case.analysis import render_analysis
from sleuth.render.case.session import render_session
from sleuth.render.html.builder import el, heading, markup_of, prose
from sleuth.render.html.case import render_case_html
from sleuth.render.html.debug import render_debug_html
from sleuth.render.html.diagnosis import render_html
from sleuth.render.html.diffs import diff, patch
from sleuth.render.html.failures import chain
from sleuth.render.html.hypotheses import hypothesis_tree
from sleuth.render.html.parts import code
from sleuth.render.markdown import render_markdown
from sleuth.render.view import View
from sleuth.workflows.case.exhibits import Exhibits, exhibits_of, to_keep
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.debug.model import DebugReport
from sleuth.workflows.diagnosis import Diagnosis, DiagnosisWithLogs, RunReport

BARE = filled(Diagnosis, 0, is_bare=True)
FEE = "def fee(weight):\n    extra = 1\n    if weight > 10:\n        return 90\n    return 4\n"


@given(st.text(st.sampled_from("<>&\"'`/=#; a\né\x00\x1b\x85\u202e😀") | st.characters()))
def test_any_text_reads_back_as_text_from_ascii(text):
    markup = el("p", text, title=text).markup
    parsed = Parsed(markup)
    assert markup.isascii()
    # Python's parser, unlike a browser's, drops the code points that are no characters.
    if not re.search(r"[\ufdd0-\ufdef]", text) and all(ord(each) & 0xFFFE != 0xFFFE for each in text):
        assert (parsed.text, parsed.elements) == (inert(text), [("p", {"title": inert(text)})])
    assert {tag for tag, _ in Parsed(markup_of(prose(text))).elements} <= {"code"}


@pytest.mark.parametrize(
    ("tag", "attributes"),
    [("script", {}), ("img", {}), ("p", {"onclick": "p()"}), ("p", {"style": ""}), ("a", {"href": "javascript:p()"})],
)
def test_the_builder_refuses_what_could_run_or_fetch(tag, attributes):
    with pytest.raises(ValueError, match="may not hold"):
        el(tag, **attributes)


@pytest.mark.parametrize("kind", [Diagnosis, DiagnosisWithLogs, RunReport])
def test_a_diagnosis_holds_every_field_that_its_markdown_holds(kind):
    for variant in VARIANTS:
        found, view = filled(kind, variant), View(explain=bool(variant % 2))
        written = marks_in(render_markdown(found, view))
        assert len(written) > 30
        assert written - marks_in(text_of(render_html(found, view))) == set()


def test_a_case_holds_every_field_that_its_markdown_holds():
    for variant in VARIANTS:
        exhibits = filled(Exhibits, variant)
        written = marks_in(render_session(exhibits.report) + render_analysis(exhibits.report))
        page = render_case_html(replace(exhibits, quoted=()), View())
        assert len(written) > 30
        assert written - marks_in(text_of(page)) == set()


def test_empty_sections_are_left_out():
    assert headings(render_html(BARE, View())) == ["Search"]
    passed = render_html(replace(BARE, passed=True), View())
    assert (headings(passed), "<h1>No failure</h1>" in passed) == ([], True)
    case = filled(Exhibits, 4, is_bare=True)
    assert headings(render_case_html(case, View())) == ["Evidence", "Analysis"]


def test_what_casts_doubt_on_the_answer_stands_beside_it():
    found = filled(RunReport, 1, is_bare=True)
    page = render_html(replace(found, notes=("One.", "Two.", "Three.")), View())
    answer, _, rest = page.partition("</header>")
    assert re.findall(r"intermittent|One\.|Two\.|Three\.", answer) == ["intermittent", "One.", "Two."]
    assert "Three." in rest


def shaded(root, *executed):
    repository = Repository(write(root, {"shop.py": FEE}))
    candidates = rank_executed(repository, Evidence(text=""), executed, (), top=1).candidates
    suspects, _ = quote(candidates, repository.lines, 1000)
    return render_html(replace(BARE, suspects=suspects), View())


def ran(*lines, failed=False, by_line=True):
    return Executed(test="test", failed=failed, lines={"shop.py": frozenset(lines)}, by_line=by_line)


def test_lines_are_shaded_by_the_tests_that_ran_them(tmp_path):
    page = shaded(tmp_path, *[ran(2, 3, 4, failed=True)] * 2, *[ran(2, 3, 5)] * 14, ran())
    assert [row[:4] for row in listing(page)] == [
        ["1", "", "", ""],
        ["2", "●○○", "2", "14"],
        ["3", "●○○", "2", "14"],
        ["4", "●●●", "2", "0"],
        ["5", "", "", ""],
    ]
    assert "of 2 failing and 15 passing tests" in page
    assert "no record of lines" not in page


def test_tests_whose_lines_are_unknown_lighten_the_shade_and_are_not_counted_as_seen(tmp_path):
    page = shaded(tmp_path, ran(2, 3, 4, failed=True), *[ran(1, by_line=False)] * 200)
    assert listing(page)[3][:4] == ["4", "○○○", "1", "0"]
    assert "200 tests entered this code with no record of lines" in page


@pytest.mark.parametrize(("by_line", "why"), [(True, "no pass to compare"), (False, "no line coverage")])
def test_without_a_comparison_only_the_key_line_is_shaded(tmp_path, by_line, why):
    page = shaded(tmp_path, ran(2, 3, 4, failed=True, by_line=by_line))
    (row,) = (row for row in listing(page) if row[1])
    assert "look here first" in row[-1]
    assert why in page


def test_a_long_function_opens_at_its_key_line_and_a_case_keeps_only_that_part(tmp_path):
    repository = Repository(write(tmp_path, {"shop.py": "def long():\n" + "    pass\n" * 99}))
    executed = [ran(2, 50, failed=True), *[ran(2)] * 9]
    (suspect,), _ = quote(
        rank_executed(repository, Evidence(text=""), executed, (), top=1).candidates, repository.lines, 999
    )
    page = render_html(replace(BARE, suspects=(suspect,)), View())
    assert re.findall(r"<details><summary>(\d+ lines \w+)", page) == ["41 lines above", "42 lines below"]
    assert len(listing(page)) == 100
    Journal(tmp_path, "long").append(*START[:2], replace(START[2], quoted=to_keep([suspect])))
    (kept,) = exhibits_of(Folder("long", repository)).quoted
    assert [(each.start, each.end, each.text.count("pass")) for each in kept.code] == [(42, 58, 17)]
    assert (kept.omitted_lines, kept.coverage.lines) == (83, suspect.coverage.lines[1:])


def test_the_chain_runs_from_the_outermost_call_to_the_last_wrapper():
    own = [Frame(path="a.py", line=line, function=name) for line, name in ((1, "inner"), (2, "again"), (3, "outer"))]
    library = [Frame(file="lib.py", line=line, function="lib") for line in range(5)]
    wrapper = Related(relation=Relation.WRAPPER, error_type="Wrapped")
    frames = (own[0], *[own[1]] * 900, *library, own[2])
    failure = Failure(language="python", kind=Kind.CRASH, error_type="Root", frames=frames, related=(wrapper,))
    said = re.findall(r"outer|4 frames outside|again|900 times|inner|Root|Wrapped", markup_of(chain(failure, View())))
    assert said == ["outer", "4 frames outside", "again", "900 times", "inner", "Root", "Wrapped"]


def test_a_long_stack_counts_what_it_folds():
    frames = tuple(Frame(path="a.py", line=each) for each in range(1, 41))
    assert "28 more steps" in markup_of(chain(Failure(language="go", kind=Kind.CRASH, frames=frames), View()))


@pytest.mark.parametrize(
    ("line", "isolated"),
    [
        ("if ערך < 0:", ["ערך"]),
        ("assert 'שלום 1' == 'مرحبا يا عالم'", ["שלום 1", "مرحبا يا عالم"]),
        ("f(שם_פרטי2, ב) # 割引", ["שם_פרטי2", "ב"]),
    ],
)
def test_right_to_left_words_are_set_apart_from_the_code_around_them(line, isolated):
    for markup in map(
        markup_of, (code(line), heading(line), prose(f"`{line}`"), diff([f"+{line}"]), diff([f" {line}"]))
    ):
        assert line in text_of(markup)
        assert [text_of(each) for each in re.findall("<bdi>(.*?)</bdi>", markup)] == isolated
    assert markup_of(heading("אין הנחה, שוב")).count("<bdi>") == 1


@pytest.mark.parametrize(("paths", "is_anothers"), [(("a.py", "b.py"), True), (("b.py", "b.py"), False)])
def test_the_answer_says_when_the_first_suspect_is_another_failures(paths, is_anothers):
    failures = tuple(
        Failure(
            language="go",
            kind=Kind.TEST,
            message=f"wrong {n}",
            fingerprint=str(n),
            frames=(Frame(file=each, path=each, line=2),),
        )
        for n, each in enumerate(paths)
    )
    suspect = replace(filled(Diagnosis, 0).suspects[0], path="b.py", start=1, end=3)
    page = render_html(replace(BARE, failures=failures, causes=group(failures, {}), suspects=(suspect,)), View())
    answer = text_of(page.partition("</header>")[0])
    assert ("Failed ata.py:2" in answer, "another failure, wrong 1" in answer) == (is_anothers, is_anothers)


def test_of_200_failures_all_are_there_and_ten_in_view():
    failures = [Failure(language="go", kind=Kind.TEST, message=f"wrong {n}.", fingerprint=str(n)) for n in range(200)]
    page = render_html(replace(BARE, failures=tuple(failures), causes=group(failures, {})), View())
    in_view, _, folded = page.partition("<details><summary>189 more failures")
    assert [len(set(re.findall(r"wrong \d+\.", each))) for each in (in_view, folded)] == [11, 189]


def tree(*cards):
    bare, report = filled(Card, 0, is_bare=True), filled(Exhibits, 0, is_bare=True).report
    hypotheses = tuple(replace(bare, mechanism="", **each) for each in cards)
    return markup_of(hypothesis_tree(replace(report, hypotheses=hypotheses), View()))


def test_each_hypothesis_stands_once_under_its_parent():
    parents = {"H2": "H1", "H1": None, "H3": "H2", "H4": "gone", "H5": "H6", "H6": "H5"}
    markup = tree(*({"name": name, "parent": parent} for name, parent in parents.items()))
    shape = "".join(re.findall(r"(?<=<b>)H\d|</?ul", markup)).replace("</ul", ")").replace("<ul", "(")
    assert shape == "(H1(H2(H3))H4H5(H6))"


def test_predictions_stand_against_what_the_same_runs_showed():
    def seen(name, present, run="r1"):
        return Quote(observation=name, present=present, run=run, text="")

    own = (seen("a", False), seen("b", True), seen("b", False, "r2"))
    markup = tree(
        {"name": "H1", "present": ("a", "b"), "absent": ("c", "d"), "runs": ("r1", "r2"), "evidence": own},
        {"name": "H2", "absent": ("c",), "runs": ("r1", "r2"), "evidence": (seen("c", False),)},
        {
            "name": "H3",
            "absent": ("d",),
            "runs": ("r9",),
            "evidence": (seen("d", False, "r9"),),
            "verdict": Verdict.VOID,
        },
    )
    observed = [text_of(each) for each in re.findall(r"Observed</span>(.*?)</td>", markup)]
    assert observed[:4] == ["✗ absent", "? in some runs", "✓ absent", "not decisive"]


def test_a_patch_puts_the_product_first_and_keeps_lines_that_look_like_headers():
    def file(path, *rows):
        return "\n".join([f"diff --git a/{path} b/{path}", f"--- a/{path}", f"+++ b/{path}", "@@ -1 +1 @@", *rows, ""])

    markup = markup_of(patch(file("tests/test_a.py", "+new") + file("a.py", "--- old", "+++ newer"), View()))
    assert re.findall(r'<details( open="")?><summary><code>(.*?)<', markup) == [
        (' open=""', "a.py"),
        ("", "tests/test_a.py"),
    ]
    assert re.findall(r"<(del|ins)>(.*?)<", markup) == [("del", "--- old"), ("ins", "+++ newer"), ("ins", "+new")]


def test_each_finding_of_debug_has_its_own_anchors():
    report = filled(DebugReport, 0)
    report = replace(report, findings=(report.findings[0], filled(DebugReport, 3).findings[0]))
    elements = Parsed(render_debug_html(report, [filled(Exhibits, 0), filled(Exhibits, 3)], View())).elements
    ids, links = ([each[name] for _, each in elements if name in each] for name in ("id", "href"))
    assert sorted(f"#{each}" for each in ids) == sorted(set(links)) == sorted(links)
    assert {"f1-fix", "f2-fix"} < set(ids)


def test_a_fixed_case_shows_the_code_as_it_was(tmp_path):
    commit(tmp_path, "Start", {"shop.py": SHOP})
    shop = Shop(tmp_path).ready()
    shop("test")
    write(tmp_path, {"shop.py": f"# Moved down.\n{FIXED}"})
    sleuth("verify", "--case", "gold", cwd=tmp_path)
    page = shop.text("show", "--format", "html")
    assert page == shop.text("report", "--format", "html")
    assert headings(page) == ["Root cause", "Fix", "Hypotheses", "Suspects", "Timeline", "Evidence", "Analysis"]
    answer = text_of(page.partition("</header>")[0])
    assert "Level 4 of 4" in answer
    assert "The cache holds a rate from before the table was loaded." in answer
    assert "<ins>+TABLE.update(gold=10, basic=0); CACHE.clear()</ins>" in page
    assert ["18", "TABLE.update(gold=10, basic=0)"] in [[row[0], row[-1]] for row in listing(page)]
    refused = sleuth("case", "report", "gold", "--pull-request", "--format", "html", cwd=tmp_path)
    assert (refused.returncode, refused.stdout) == (2, b"")


@pytest.mark.parametrize("stored", [{}, {"quoted": ({"path": 3},), "failure": {"kind": "new"}}])
def test_a_journal_without_readable_code_still_gives_a_page(tmp_path, stored):
    Journal(tmp_path, "old").append(*START[:2], replace(START[2], **stored))
    assert "Level 2 of 4" in render_case_html(exhibits_of(Folder("old", Repository(tmp_path))), View())


def test_debug_gives_a_page_and_the_formats_for_ci(tmp_path):
    culprit = regressed(tmp_path, later=0)

    def debug(*words):
        return sleuth("debug", *words, "--", *CHECK, cwd=tmp_path)

    assert "<h1>Nothing was run</h1>" in debug("--dry-run", "--format", "html").stdout.decode()
    assert debug("--dry-run", "--format", "sarif").returncode == 2
    page = debug("--format", "html").stdout.decode()
    assert page.startswith("<!DOCTYPE html>")
    assert culprit[:7] in page.partition("</header>")[0]
    assert "<del>-limit=3</del><ins>+limit=4</ins>" in page
    assert json.loads(debug("--format", "sarif").stdout)["version"] == "2.1.0"


def test_run_prints_only_its_page_and_in_ascii(tmp_path):
    write(tmp_path, {"check.sh": "echo noise\necho 'error: no é名' >&2\nexit 3\n"})
    done = sleuth("run", "--format", "html", "--", *CHECK, cwd=tmp_path)
    assert (done.returncode, done.stdout[:15]) == (3, b"<!DOCTYPE html>")
    assert "no é名" in text_of(done.stdout.decode("ascii"))
