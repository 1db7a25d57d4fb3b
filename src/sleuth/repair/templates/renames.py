"""A fixture or a selector that goes by another name now."""

import re
from collections.abc import Iterator

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import QUICK, Draft, Odds
from sleuth.repair.templates.likeness import Like, alike
from sleuth.repair.templates.nodes import Node, string_of
from sleuth.repair.templates.scopes import is_variable, parameters
from sleuth.repair.templates.situation import Situation
from sleuth.triage.patterns.inspectors.scene import nearest_first

MAX_MARKUP_FILES = 200

_FIXTURES = "capfd caplog capsys monkeypatch recwarn request tmp_path tmp_path_factory tmpdir"
_MARKUP = (
    ".html",
    ".htm",
    ".jsx",
    ".tsx",
    ".vue",
    ".svelte",
    ".js",
    ".mjs",
    ".ts",
    ".py",
    ".j2",
    ".jinja",
    ".ejs",
    ".hbs",
)
_SELECTS = re.compile(r"querySelector(?:All)?|locator|\$\$?|select(?:_one)?|find(?:_elements?)?|get|click|fill|closest")
_NOT_FOUND = r"Unable to (?:find|locate)|locator|[sS]elector|[nN]o such element|null|NoneType|None\b|not found"
_ATTRIBUTE = re.compile(r"""(?<![\w-])(id|class|className|name|data-[\w-]{1,40}+)\s?=\s?\{?\\?["']([\w -]{1,200}+)""")
_TOKEN = re.compile(r"""([#.])([A-Za-z_][\w-]*+)|\[([\w-]++)=\\?["']?([\w-]++)""")


def fixtures(situation: Situation) -> Iterator[Draft]:
    said = situation.says(r"fixture '(\w+)' not found")
    if not said or not situation.sites:
        return
    old, file, project = said[1], situation.sites[0].file, situation.project
    files = [file, *map(project.file, project.sources.above(file.path, "conftest.py"))]
    known = [name for each in files for function in each.all("function") if (name := _fixture_name(function))]
    askers = [each for each in file.all("function") if any(one.label.text == old for one in parameters(each))]
    taken = {one.label.text for each in askers for one in parameters(each)} | {each.name for each in askers}
    uses = [each for each in file.words(old) if any(one.holds(each) for one in askers) and is_variable(each)]
    likes = alike(situation, old, set(known) - taken, set(_FIXTURES.split()) - taken)
    for like in likes or [Like(each, Odds.LIKELY, "is asked for by no test") for each in _idle(situation, known)]:
        splices = [writing.replace(each, like.name) for each in uses]
        title, why = (
            f"Use the fixture {like.name} instead of {old}",
            f"There is no fixture {old}, and {like.name} {like.reason}.",
        )
        risk = f"The test checks something else if {like.name} is not the same fixture."
        yield Draft("fixture", QUICK, like.odds, splices, title, why, risk, may_edit_tests=like.odds <= Odds.LIKELY)


def selectors(situation: Situation) -> Iterator[Draft]:
    if not (situation.says(_NOT_FOUND) or situation.failure.actual in ("null", "undefined", "None")):
        return
    calls = [each for site in situation.sites[:2] for each in site.nodes[0].scope.own("call") if each.line <= site.line]
    asked = [(literal, *token) for call in calls for literal in call.arguments[:2] for token in _tokens(call, literal)]
    markup = _markup(situation) if asked else {}
    for literal, attribute, old in asked[::-1][:8]:
        if old in markup.get(attribute, {}):
            continue
        likes = [like for like in alike(situation, old, markup.get(attribute, {})) if like.odds <= Odds.LIKELY]
        changes = [(old, like.name, like.odds, markup[attribute][like.name]) for like in likes]
        moved = [
            each for each in markup if old in markup[each] and each.startswith("data-") and attribute in literal.text
        ]
        changes += [(attribute, each, Odds.SURE, markup[each][old]) for each in moved]
        for before, after, odds, path in changes:
            same = [
                each
                for each in literal.file.all("string")
                if each.text == literal.text and _tokens(each.parent.parent, each)
            ]
            text = re.sub(rf"(?<![\w-]){re.escape(before)}(?![\w-])", after, literal.text)
            title = f"Select {after} instead of {before}"
            why = f"No markup of the project has the {attribute} {old}, and {path} has {after}."
            risk = "It is wrong if the markup was not meant to change, or if that is another element."
            splices = [writing.replace(each, text) for each in same]
            yield Draft("selector", QUICK, odds, splices, title, why, risk, may_edit_tests=True)


def _idle(situation: Situation, names: list[str]) -> list[str]:
    """The one fixture that nothing uses, if there is just one: a rename leaves it so."""
    file = situation.sites[0].file
    uses = {name: sum(len(each.words(name)) for each in situation.project.holding(name, file)) for name in names[:20]}
    idle = [name for name, count in uses.items() if count == 1]
    return idle if len(idle) == 1 else []


def _fixture_name(function: Node) -> str | None:
    for decorator in (each.child(0) for each in function.parent.children if each.type == "decorator"):
        if decorator.name == "fixture" and "autouse=True" not in decorator.text:
            return next((string_of(each.right) for each in decorator.arguments if each.name == "name"), function.name)
    return None


def _tokens(call: Node, literal: Node) -> list[tuple[str, str]]:
    """The attributes and values that a call selects by. Never text, which is an expectation too."""
    text = string_of(literal)
    if not text or call.kind != "call":
        return []
    if re.search(r"ByTestId$|_by_test_id$", call.name):
        return [("data-testid", text)]
    if call.name == "getElementById" or call.arguments[0].text == "By.ID":
        return [("id", text)]
    if call.name == "getElementsByClassName" or call.arguments[0].text == "By.CLASS_NAME":
        return [("class", text)]
    found = _TOKEN.findall(text) if _SELECTS.fullmatch(call.name) and "/" not in text else []
    return [(name or ("id" if sign == "#" else "class"), word or value) for sign, word, name, value in found]


def _markup(situation: Situation) -> dict[str, dict[str, str]]:
    """By attribute and value, a file that has it."""
    project, found = situation.project, dict[str, dict[str, str]]()
    paths = [each for each in project.sources.files if each.endswith(_MARKUP)]
    for path in nearest_first(paths, situation.sites[0].file.path)[:MAX_MARKUP_FILES]:
        text = project.sources.text(path)
        for match in _ATTRIBUTE.finditer(text):
            if text[match.start() - 1] != "[":
                found.setdefault(match[1].removesuffix("Name"), {}).update(dict.fromkeys(match[2].split(), path))
    return found
