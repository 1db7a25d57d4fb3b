"""What counts as only a probe, in every language, and that taking probes out gives back the bytes."""

import codecs
import random

import pytest

from sleuth.probes.written import anchor, essence, line_of, losses
from sleuth.probes.written.cutting import without
from sleuth.probes.written.hunks import in_trees
from sleuth.probes.written.scan import scan
from sleuth.telemetry.model import Event, Kind, Level

# A line that is only "@" is a place for a probe, and "^" is the place for the import.
JS = '"use strict";\n^\nfunction f(a) {\n  @\n  if (a) {\n    @\n    g(`é ${a}`);\n    @\n  }\n  switch (a) {\n    case 1:\n      @\n      break;\n  }\n  return a\n}\n@\n'  # noqa: E501
C = "^\nint f(int a) {\n  @\n  if (a) {\n    g(a);\n    @\n  }\n#if X\n  @\n  a++;\n#endif\n  return a;\n}\n"
PROGRAMS = {
    "a.py": (
        '"""é"""\n^\ndef f(a):\n    """Doc."""\n    @\n    for b in a:\n        @\n        g(b)  # why\n        @\n\n    return a\n@\n',  # noqa: E501
        "from diag import diag",
        'diag("H1", f"a {a!r}",~{"n": len(a), "k": sorted(a.keys()), "r": a.get("r")})',
    ),
    "a.js": (JS, 'const { diag } = require("./diag.cjs");', 'diag("H1", "m",~{ a, n: a?.length, ...a });'),
    "a.ts": (JS, "import { diag } from './diag.cjs'", "diag('H1', `m ${a}`,~{ s: JSON.stringify(a as X) })"),
    "a.tsx": (JS, 'import "./diag.js";', 'diag("H1", "m",~{ a });'),
    "a.go": (
        'package a\n\nfunc f(a int) {\n\t@\n\tif a > 0 {\n\t\t@\n\t}\n\tswitch a {\n\tcase 1:\n\t\t@\n\t}\n\tg("é")\n\t@\n}\n',  # noqa: E501
        "",
        'diag("H1", "m",~map[string]any{"n": len(a), "e": err.Error()})',
    ),
    "a.rs": (
        "^\nfn f(a: i32) -> i32 {\n    @\n    for b in 0..a {\n        g(b);\n        @\n    }\n    @\n    a\n}\n",
        "use crate::diag::diag;",
        'diag("H1", "m",~&[("a", format!("{:?}", a.len()))]);',
    ),
    "A.java": (
        "^\nclass A {\n  int f(int a) {\n    @\n    if (a > 0) {\n      @\n    }\n    return a;\n  }\n}\n",
        "import static app.Diag.diag;",
        'diag("H1", "m",~Map.of("a", a.getTotal(), "n", a.size()));',
    ),
    "a.kt": (
        "^\nfun f(a: Int): Int {\n    @\n    if (a > 0) {\n        g(a)\n        @\n    }\n    @\n    return a\n}\n",
        "import app.diag",
        'diag("H1", "m $a",~mapOf("a" to a))',
    ),
    "a.c": (C, '#include "diag.h"', 'diag("H1", "m",~a);'),
    "a.cpp": (C, '#include "diag.h"', 'diag("H1", "m",~{{"n", a.size()}});'),
    "A.cs": (
        "^\nclass A {\n  int F(int a) {\n    @\n    if (a > 0) {\n      @\n    }\n    return a;\n  }\n}\n",
        "using static App.Diag;",
        'diag("H1", $"m {a}",~new { a, s = a.ToString() });',
    ),
    "a.rb": (
        "^\ndef f(a)\n  @\n  if a\n    @\n  end\n  a.each do |b|\n    g(b)\n    @\n  end\n  a\nend\n@\n",
        'require_relative "diag"',
        'diag("H1", "m #{a}",~{ n: a.size, e: a.empty? })',
    ),
    "a.php": (
        "<?php\n^\nfunction f($a) {\n  @\n  if ($a) {\n    @\n  }\n  return $a;\n}\n",
        'require_once __DIR__ . "/diag.php";',
        'diag("H1", "m $a",~["n" => count($a)]);',
    ),
}
SAVINGS = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "latin-1")]


def versions(path, chance):
    template, imported, call = PROGRAMS[path]
    plain, probed = [], []
    for line in template.splitlines():
        if line.strip() == "@":
            for _ in range(chance.choice([0, 1, 1, 2])):
                remark = chance.choice(["", "  # seen" if path.endswith((".py", ".rb")) else " // seen"])
                probed += (line.replace("@", call).replace("~", chance.choice([" ", "\n      "])) + remark).split("\n")
        elif line == "^":
            probed.append(imported)
        else:
            plain.append(line)
            probed.append(line)
    newline, (mark, codec) = chance.choice(["\n", "\r\n"]), chance.choice(SAVINGS)
    last = chance.choice(["", newline])
    return [mark + (newline.join(lines) + last).encode(codec) for lines in (plain, probed)]


def cut(path, content):
    found = scan(path, content)
    return without(found.source, [each.node for each in (*found.sites, *found.imports)])


@pytest.mark.parametrize("path", PROGRAMS)
def test_probes_keep_the_essence_and_removing_them_gives_back_the_bytes(path):
    chance = random.Random(path)
    for _ in range(25):
        plain, probed = versions(path, chance)
        assert [each.problem for each in scan(path, probed).sites if each.problem] == []
        assert essence(path, probed) == essence(path, plain), probed
        assert cut(path, probed) == plain


@pytest.mark.parametrize("path", PROGRAMS)
def test_any_other_edit_changes_the_essence(path):
    template, imported, call = PROGRAMS[path]
    text = template.replace("@", call.replace("~", " ")).replace("^", imported)
    edited = 0
    for at, letter in enumerate(text):
        line = text[text.rfind("\n", 0, at) + 1 : text.find("\n", at)]
        if letter.isalnum() and "diag" not in line.lower() and "why" not in line:
            edited += 1
            assert essence(path, f"{text[:at]}Z{text[at + 1 :]}".encode()) != essence(path, text.encode()), line
    assert edited > 10


PY = "from diag import diag\n"
D = 'diag("H1", "m")'
HARMFUL = [
    ("a.py", f'{PY}«diag("H1", "m", {{"a": (b := 1)}})\n»', "assigns"),
    ("a.py", f'{PY}«diag("H1", f"{{q.pop()}}")\n»', "calls q.pop"),
    ("a.py", f'{PY}«diag("H1", "m", {{"a": queue.get(1)}})\n»', "calls queue.get"),
    ("a.py", f'{PY}«diag("H1", "m", {{"a": list(rows)}})\n»', "use up rows"),
    ("a.py", f'{PY}«diag("H1", "m", {{"a": sum(r for r in rows)}})\n»', "use up rows"),
    ("a.py", f'{PY}«diag("H1", "m", a=1)\n»', "one mapping"),
    ("a.py", f'{PY}async def f():\n«    diag("H1", "m", await b)\n»    a\n', "awaits"),
    ("a.py", f'{PY}def f():\n«    diag("H1", "m", (yield))\n»    a\n', "yields"),
    ("a.py", f'{PY}def f():\n«    {D}\n»    "doc"\n', "docstring"),
    ("a.py", f'«{PY}»"doc"\n', "docstring"),
    ("a.py", f"«{PY}»from __future__ import annotations\n", "__future__"),
    ("a.py", f"«{PY}»#!/usr/bin/python\na\n", "removed"),
    ("a.py", f"{PY}if a:\n    b\n«    {D}\n    »c\n", "indentation"),
    ("a.py", f"{PY}a\n«  {D}\n»b\n", "indented"),
    ("a.py", f"{PY}«if a:\n    {D}\n»b\n", "all that its block holds"),
    ("a.py", f"{PY}def f(diag):\n«    {D}\n»    a\n", "something else"),
    ("a.py", f"from numpy import diag\n«{D}\n»", "something else"),
    ("a.py", f"from numpy import *\n«{PY}»diag(v)\n", "already uses"),
    ("a.py", f"a\n«{D}\n»", "not imported"),
    ("a.py", f"def f():\n«    {D}\n    {PY}»    a\n", "not imported"),
    ("a.py", "«from diag import diag, os\n»a\n", "something|import of diag alone"),
    ("a.py", f'{PY}«diag(tag, "m")\n»', "tag in quotes"),
    ("a.py", f'{PY}a = """\n«{D}\n»"""\n', "is added"),
    ("a.py", f"{PY}a = [\n«{D},\n»]\n", "larger expression"),
    ("a.py", f"{PY}«{D[:-1]}\n»a = 1\n", "no longer parses"),
    ("a.js", f"if (a)\n«  {D};\n»  b();\n", "no braces"),
    ("a.js", f"a = b\n«{D};\n»(c)()\n", "grouped|parses differently"),
    ("a.js", f"a;\n«{D}\n»[1].map(f)\n", "larger expression"),
    ("a.js", f'«{D};\n»"use strict";\n', "directive"),
    ("a.js", '«import { diag } from "./diag.cjs";\n»module.exports = 1;\n', "CommonJS"),
    ("a.mjs", '«const { diag } = require("./diag.cjs");\n»a;\n', "no require"),
    ("a.js", '«diag("H1", "m", { a: a++ });\n»', "assigns"),
    ("a.js", '«diag("H1", "m", { a: delete a.b });\n»', "deletes"),
    ("a.js", '«diag("H1", "m", { a: a.sort() });\n»', "calls a.sort"),
    ("a.js", '«diag("H1", "m", { a: new Pool() });\n»', "constructor"),
    ("a.jsx", "a = <p><b/>« »<i/></p>;\n", "changed|grouped"),
    ("a.ts", "«// @vitest-environment jsdom\n»a;\n", "added"),
    ("a.go", 'package a\nfunc f() {\n«diag("H1", "m", <-c)\n»}\n', "channel"),
    ("a.go", f"package a\nfunc f() {{\nL:\n«{D}\n»for {{}}\n}}\n", "label"),
    ("a.go", f'package a\nimport "x/diag"\nfunc f() {{\n«{D}\n»}}\n', "something else"),
    ("a.go", "«//go:build linux\n»package a\n", "added"),
    ("a.rs", f"fn f() -> A {{\n a();\n« {D}\n»}}\n", "comes last"),
    ("a.rs", f"fn f() -> A {{\n if a {{ b }} else {{ c }}\n« {D};\n»}}\n", "comes last"),
    ("a.rs", f"fn f() {{\n #[cfg(x)]\n« {D};\n» a();\n}}\n", "attribute"),
    ("a.rs", 'fn f() {\n« diag("H1", &format!("{:?}", a.pop()));\n»}\n', "calls pop"),
    ("a.rs", 'fn f() {\n« diag("H1", "m", a?);\n»}\n', "leave"),
    ("a.rb", f"def f\n  a\n«  {D}\n»end\n", "comes last"),
    ("a.rb", f"def f\n  if a\n    b\n«    {D}\n»  else\n    c\n  end\nend\n", "comes last"),
    ("a.rb", f"def f\n  a\n«  {D}\n»rescue\n  b\nend\n", "comes last"),
    ("a.rb", f"a.map do |b|\n  b\n«  {D}\n»end\n", "comes last"),
    ("a.rb", '«diag("H1", "m", a: a.shift)\n»', "calls shift"),
    ("a.kt", f"val a = b.map {{\n  it\n«  {D}\n»}}\n", "comes last"),
    ("a.kt", f"fun f() = if (a) {{\n  1\n«  {D}\n»}} else {{\n 2\n}}\n", "comes last"),
    ("a.c", f"void f() {{\n while (a)\n« {D};\n» b();\n}}\n", "no braces"),
    ("a.c", f"void f() {{ int a = ({{ 1;\n« {D};\n»}}); }}\n", "comes last"),
    ("a.cpp", 'void f() {\n«diag("H1", "m", std::move(a));\n»}\n', "std::move"),
    ("A.java", 'class A { void f() {\n«diag("H1", "m", n.getAndIncrement());\n»} }\n', "getAndIncrement"),
    ("A.cs", 'class A { void F() {\n«diag("H1", "m", a = 1);\n»} }\n', "assigns"),
    ("a.php", '<?php\n«diag("H1", "m", array_pop($a));\n»', "array_pop"),
]


@pytest.mark.parametrize(("path", "marked", "reason"), HARMFUL)
def test_an_addition_that_may_change_behaviour_is_named(path, marked, reason):
    head, added, tail = marked.replace("»", "«").split("«")
    old, new = (head + tail).encode(), (head + added + tail).encode()
    assert essence(path, old) != essence(path, new)
    reasons = [each.reason for each in in_trees(scan(path, old), scan(path, new))]
    assert any(word in each for each in reasons for word in reason.split("|")), reasons


@pytest.mark.parametrize(
    ("path", "marked"),
    [
        ("a.py", f"{PY}a = 1«; {D}»  # why\n«{D}; {D}; »b = 2\nif a: «{D}; »c\n"),
        ("a.js", f"function f() {{ «{D}; »a();« {D};» }}\n"),
        ("a.go", f"package a\nfunc f() {{ a()«; {D}» }}\n"),
    ],
)
def test_a_probe_can_share_a_line(path, marked):
    pieces = marked.replace("»", "«").split("«")
    old, new = "".join(pieces[::2]).encode(), "".join(pieces).encode()
    found = scan(path, new)
    assert essence(path, old) == essence(path, new)
    assert without(found.source, [each.node for each in found.sites]) == old


def test_a_line_is_followed_past_probes_and_comments():
    old, new = b"a = 1\nb = 2\n", f"{PY}# why\na = 1\n{D}\n\nb = 2\n".encode()
    assert line_of("a.py", new, anchor("a.py", old, 2)) == 6
    assert line_of("a.py", old, anchor("a.py", new, 3)) == 1
    assert anchor("a.py", new, 4) is None
    assert line_of("a.txt", b"a\r\nb\r\n", anchor("a.txt", b"a\nb\n", 2)) == 2
    assert essence("a.txt", b"a\r\n") == essence("a.txt", b"a\n") != essence("a.txt", b"a\n\n")


def stream(*lines):
    attributes = ({"diag.stream": "s", "diag.seq": number, "diag.end": is_end} for number, is_end in lines)
    return [Event(kind=Kind.LOG, time=0, level=Level.DEBUG, message="", attributes=each) for each in attributes]


def test_losses():
    assert losses(stream((1, True), (0, False))) == losses([]) == ()
    assert losses(stream((0, False), (1, True), (2, False), (3, True))) == ()
    assert losses(stream((0, False), (3, True))) == ("stream s lost 2 events, the first at number 1",)
    assert losses(stream((0, False), (0, False), (1, True))) == ("stream s has 1 duplicate",)
    assert "no end marker" in losses(stream((0, False), (1, True), (2, False)))[0]
    assert "no stream or sequence number" in losses(stream((None, False)))[0]
