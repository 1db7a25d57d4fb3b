"""Printed frames are matched to the repository's files, and only to those."""

import pytest
from support import read_text, require_node_packages, shell, write

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Frame, Kind, Location
from sleuth.reading.anchoring.anchor import Anchor
from sleuth.reading.anchoring.doubts import doubts

PRICING = "RATES = {}\n\n\ndef discount(coupon):\n    return RATES[coupon]\n"
SHOP = {"src/shop/__init__.py": "", "src/shop/pricing.py": PRICING, "pyproject.toml": "[project]\nname = 'shop'\n"}


def anchored(root, *frames):
    return Anchor(Repository(root)).failure(Failure(language="unknown", kind=Kind.CRASH, frames=frames))


def discount_at(file, line=5):
    return Frame(file=file, line=line, function="discount", source="return RATES[coupon]")


@pytest.mark.parametrize(
    "printed",
    [
        "src/shop/pricing.py",
        "./shop/pricing.py",
        "/app/src/shop/pricing.py",
        "/home/runner/work/shop/shop/src/shop/pricing.py",
        "/usr/local/lib/python3.12/site-packages/shop/pricing.py",
        "C:\\Users\\dev\\shop\\src\\shop\\pricing.py",
        "file:///srv/my%20shop/src/shop/pricing.py",
    ],
)
def test_a_path_from_elsewhere_finds_the_file(tmp_path, printed):
    assert anchored(write(tmp_path, SHOP), discount_at(printed)).origin == Location("src/shop/pricing.py", 5)


@pytest.mark.parametrize(
    "printed",
    [
        "/usr/lib/python3/dist-packages/stripe/pricing.py",
        "/app/.venv/lib/python3.12/site-packages/pricing.py/../other/pricing.py",
        "/usr/lib/python3.12/pricing.py",
        "<string>",
    ],
)
def test_a_librarys_file_of_the_same_name_is_not_matched(tmp_path, printed):
    assert anchored(write(tmp_path, SHOP), discount_at(printed)).origin is None


def test_a_dependencys_index_is_not_the_projects(tmp_path):
    write(tmp_path, {"lib/index.js": "function handle() {}\n", "package.json": '{"name": "shop"}'})
    theirs = Frame(file="/app/node_modules/express/lib/index.js", line=1, function="handle")
    ours = Frame(file="/site/node_modules/shop/lib/index.js", line=1, function="handle")
    assert [frame.path for frame in anchored(tmp_path, theirs, ours).frames] == [None, "lib/index.js"]


MONOREPO = {
    f"packages/{name}/{file}": text
    for name in ("api", "web")
    for file, text in {"package.json": f'{{"name": "@acme/{name}"}}', "src/index.js": "function start() {}\n"}.items()
}


@pytest.mark.parametrize("package", ["@acme/web", "packages/web"])
def test_the_package_that_printed_a_frame_decides(tmp_path, package):
    failure = anchored(write(tmp_path, MONOREPO), Frame(file="src/index.js", line=1, package=package))
    assert failure.origin == Location("packages/web/src/index.js", 1)


def test_an_ambiguous_frame_is_reported_and_not_picked(tmp_path):
    failure = anchored(write(tmp_path, MONOREPO), Frame(file="src/index.js", line=1, function="start"))
    assert failure.origin is None
    (note,) = doubts([failure], Repository(tmp_path))
    assert "packages/api/src/index.js, packages/web/src/index.js" in note


def test_a_sure_frame_settles_an_ambiguous_one(tmp_path):
    write(tmp_path, MONOREPO | {"packages/web/src/page.js": "function show() {}\n"})
    frames = Frame(file="/app/src/index.js", line=1), Frame(file="/app/src/page.js", line=1, function="show")
    assert anchored(tmp_path, *frames).origin == Location("packages/web/src/index.js", 1)


def test_a_jvm_frame_goes_by_the_declared_package(tmp_path):
    write(tmp_path, {"src/main/java/com/acme/Parser.java": "package com.acme;\nclass Parser { void parse() {} }\n"})
    theirs = Frame(file="org/json/Parser.java", line=2, function="org.json.Parser.parse")
    ours = Frame(file="com/acme/Parser.java", line=2, function="com.acme.Parser.parse")
    assert [bool(frame.path) for frame in anchored(tmp_path, theirs, ours).frames] == [False, True]


def test_a_moved_line_is_found_in_its_own_function_and_said(tmp_path):
    moved = "def other(coupon):\n    return RATES[coupon]\n\n\n" + PRICING
    failure = anchored(write(tmp_path, SHOP | {"src/shop/pricing.py": moved}), discount_at("/app/shop/pricing.py"))
    assert failure.origin == Location("src/shop/pricing.py", 9)
    assert list(doubts([failure], Repository(tmp_path))) == [
        "The quoted line has moved: src/shop/pricing.py:5 is now line 9."
    ]


def test_a_line_that_is_gone_is_said(tmp_path):
    write(tmp_path, SHOP | {"src/shop/pricing.py": PRICING.replace("RATES[coupon]", "0")})
    (note,) = doubts([anchored(tmp_path, discount_at("/app/src/shop/pricing.py"))], Repository(tmp_path))
    assert "the file has changed since" in note


def test_no_path_leads_outside_the_repository(tmp_path):
    write(tmp_path, {"outside/pricing.py": PRICING, "repo/main.py": "pass\n"})
    (tmp_path / "repo/pricing.py").symlink_to(tmp_path / "outside/pricing.py")
    (tmp_path / "repo/linked").symlink_to(tmp_path / "outside")
    for printed in ("../outside/pricing.py", str(tmp_path / "outside/pricing.py"), "pricing.py", "linked/pricing.py"):
        assert anchored(tmp_path / "repo", discount_at(printed)).origin is None, printed


@pytest.mark.parametrize("options", ["--sourcemap", "--sourcemap=inline", "--sourcemap --minify"])
def test_a_real_bundle_leads_back_to_its_source(tmp_path, options):
    require_node_packages(tmp_path, "esbuild")
    files = {
        ".gitignore": "node_modules\ndist\n",
        "src/main.ts": "import { total } from './cart';\n\nconsole.log(total(JSON.parse('{}')));\n",
        "src/cart.ts": """
            interface Cart {
              items: number[];
            }

            export function total(cart: Cart): number {
              return cart.items.length;
            }
        """,
    }
    build = f"node_modules/.bin/esbuild src/main.ts --bundle --outfile=dist/app.js --log-level=error {options}"
    output = shell(f"{build} && node dist/app.js", write(tmp_path, files)).stdout
    assert "dist/app.js" in output
    (failure,) = read_text(output.replace(str(tmp_path), "/srv/app"), tmp_path).failures
    assert failure.origin == Location("src/cart.ts", 6)


@pytest.mark.parametrize("content", ["", "[]", '{"sources": 1}', '{"sources": [], "mappings": "AAAA;;!!"}'])
def test_a_damaged_source_map_leaves_the_frame_as_it_is(tmp_path, content):
    write(tmp_path, {"app.js": "boom();\n", "app.js.map": content})
    assert anchored(tmp_path, Frame(file="app.js", line=1, column=1)).origin == Location("app.js", 1)
