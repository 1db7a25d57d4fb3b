"""The pages in a real Chromium, 400 pixels wide, with markup in every field. One launch serves all the checks."""

import json
import re
import subprocess
from dataclasses import replace
from pathlib import Path

from pages import MARKUP, Parsed, filled, marks_in
from support import NODE_MODULES, require

from sleuth.locate.budget import Excerpt
from sleuth.locate.model import Stretch
from sleuth.render.html.case import render_case_html
from sleuth.render.html.debug import render_debug_html
from sleuth.render.html.diagnosis import render_html
from sleuth.render.view import View
from sleuth.workflows.case.exhibits import Exhibits
from sleuth.workflows.debug.model import DebugReport
from sleuth.workflows.diagnosis import DiagnosisWithLogs, RunReport

LONG = "x" * 400


def pages():
    run = filled(RunReport, 0)
    (suspect,) = run.suspects
    scores = enumerate((1, 0.5, 0.2, 0), 1)
    every_shade = tuple(Stretch(start=at, end=at, failing=1, passing=1, suspicion=score) for at, score in scores)
    code = (Excerpt(1, 4, "\n".join([suspect.code[0].text, LONG, "a", "b"])),)
    first = replace(suspect, end=4, code=code, coverage=replace(suspect.coverage, lines=every_shade))
    run = replace(run, suspects=(first, suspect, suspect), notes=(*run.notes, LONG))
    return {
        "run": render_html(run, View()),
        "logs": render_html(filled(DiagnosisWithLogs, 1), View(explain=True)),
        "case": render_case_html(filled(Exhibits, 3), View()),
        "debug": render_debug_html(filled(DebugReport, 0), [filled(Exhibits, 0)], View()),
    }


def test_the_pages_in_chromium(tmp_path):
    require("playwright-core", folder=NODE_MODULES / ".bin")
    written = pages()
    unescaped = written["logs"].partition("<main>")[0] + MARKUP
    controls = {"unescaped": unescaped, "unescaped-without-policy": re.sub("<meta http-equiv.*", "", unescaped)}
    for name, page in (written | controls).items():
        (tmp_path / f"{name}.html").write_text(page, encoding="utf-8")
    script = Path(__file__).with_name("look_at_pages.cjs")
    done = subprocess.run(
        [require("node"), script, NODE_MODULES, require("chromium"), tmp_path], capture_output=True, timeout=240
    )
    assert done.returncode == 0, done.stderr.decode()
    found = json.loads(done.stdout)

    # Unescaped, the markup would run, and the policy alone would stop it.
    assert (found["unescaped-without-policy"], found["unescaped"]) == (True, False)
    assert (found["requests"], bool(found["fetched"])) == ([], True)
    for name, seen in found["pages"].items():
        assert not seen["ran"], name
        assert not {"script", "img"} & {*seen["tags"]}, name
        assert not {"src", "onerror"} & {*seen["attributes"]}, name
        marks = marks_in(Parsed(written[name]).text)
        assert len(marks) > 40, name
        assert marks == marks_in(seen["text"]), name
        assert sum(f"«{each}»{MARKUP}" in seen["text"] for each in marks) > 0.9 * len(marks), name
        assert not re.search("[\x00\x1b\x85\u202e\u2066\ufffd]", seen["text"]), name
        assert seen["overflow"] == 0, name
        assert seen["dark"]["page"] < 0.05 < 0.9 < seen["light"]["page"], name
        for scheme in ("dark", "light"):
            assert seen[scheme]["ratio"] >= 4.5, (name, scheme, seen[scheme])

    keyboard, printed = found["keyboard"], found["print"]
    assert (keyboard["target"], keyboard["opened"], keyboard["scrolled"]) == ("Suspects", True, True)
    assert {each["tag"] for each in keyboard["stops"]} == {"a", "summary", "div"}
    assert all(each["ring"] >= 2 for each in keyboard["stops"])
    assert printed.pop("folded")
    assert printed == {"hidden": 0, "cut": 0, "background": "rgb(255, 255, 255)"}
