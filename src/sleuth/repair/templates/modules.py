"""An import that names a module or an export that is not there."""

import posixpath
import re
import sys
from collections.abc import Iterator

from sleuth.codebase.syntax import JAVASCRIPT_GRAMMARS
from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, Draft, Odds
from sleuth.repair.templates.imports import module_of, relative_to, specifier
from sleuth.repair.templates.likeness import alike, respelt
from sleuth.repair.templates.nodes import Node, string_of
from sleuth.repair.templates.scopes import bindings
from sleuth.repair.templates.situation import Situation
from sleuth.repair.templates.source import File
from sleuth.triage.patterns.inspectors.outline import script_at
from sleuth.triage.patterns.inspectors.python_source import module_file
from sleuth.triage.patterns.inspectors.scene import stem_of

_NO_SCRIPT = r"Cannot find module|Failed to (?:resolve import|load url)|ERR_MODULE_NOT_FOUND"
_NO_EXPORT = (
    r"export named '([\w$]+)'|Named export '([\w$]+)'|exported member (?:named )?'([\w$]+)'|([\w$]+)\)? is not a [fc]"
)
_RISK = "It is wrong if a module of the old name is meant to be written or installed."


def python_imports(situation: Situation) -> Iterator[Draft]:
    if said := situation.says(r"No module named '([\w.]+)'"):
        for dotted in situation.here("dotted_name"):
            yield from _python_module(situation, dotted, said[1])
    elif said := situation.says(r"cannot import name '(\w+)' from '([\w.]+)'"):
        for label in [each for each in situation.here("name") if each.text == said[1]][:1]:
            yield from _python_export(situation, label, said[2])


def script_imports(situation: Situation) -> Iterator[Draft]:
    lacks_module, said = situation.says(_NO_SCRIPT), situation.says(_NO_EXPORT)
    name = next(filter(None, said.groups())) if said else ""
    for file in _importers(situation) if lacks_module or said else ():
        for statement in file.root.children:
            source = string_of(specifier(statement)) or ""
            if not source.startswith("."):
                continue
            target = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), source))
            path = script_at(situation.project.sources, target)
            if lacks_module and posixpath.basename(source) in situation.message:
                yield from _script_module(situation, specifier(statement), target, path)
            elif path and name and situation.project.file(path).grammar:
                yield from _script_export(situation, statement, name, situation.project.file(path))


def _python_module(situation: Situation, dotted: Node, missing: str) -> Iterator[Draft]:
    package, _, name = missing.rpartition(".")
    project, file = situation.project, dotted.file
    label = next((each for each in dotted.children if each.text == name), None)
    if not label:
        return
    modules = [path.removesuffix(".py").removesuffix("/__init__") for path in project.kin(file)]
    names = {
        each.rpartition("/")[2] for each in modules if f"/{posixpath.dirname(each)}".endswith(package.replace(".", "/"))
    }
    is_bound = dotted.parent.type == "import_statement"
    uses = [each for each in file.words(name) if each == label or (is_bound and each.parent.owner == each)]
    for like in alike(situation, name, names | (set() if package else set(sys.stdlib_module_names))):
        splices = [writing.replace(each, like.name) for each in uses]
        why = f"There is no module {missing}, and {like.name} {like.reason}."
        title, may_edit = f"Import {like.name} instead of {name}", like.name in names and like.odds is Odds.SURE
        yield Draft("import", QUICK, like.odds, splices, title, why, _RISK, may_edit_tests=may_edit)
    whole = dotted.statement.field("module_name")
    for path in project.clues.repository.named(f"{name}.py")[:2] if whole.holds(dotted) else ():
        module = module_of(project, file, path)
        why, splices = f"There is no module {missing}, and the project has {path}.", [writing.replace(whole, module)]
        yield Draft("import", BEST, Odds.LIKELY, splices, f"Import from {module}", why, _RISK, may_edit_tests=True)


def _python_export(situation: Situation, label: Node, module: str) -> Iterator[Draft]:
    project, file, name = situation.project, label.file, label.text
    path = module_file(project.sources, module, file.path)
    known = bindings(project.file(path).root) if path else {}
    is_standard = not path and module.partition(".")[0] in sys.stdlib_module_names
    uses = [label] if label.parent.parent.type == "aliased_import" else _variables(file, name)
    for like in alike(situation, name, dir(sys.modules.get(module)) if is_standard else known):
        yield from respelt(situation, uses, like, next(iter(known.get(like.name, [])), None), f"{module} has no {name}")
    homes = [module_of(project, file, each.file.path) for each in project.definitions(name, file, "function", "class")]
    homes += ["collections.abc"] * (module == "collections")
    statement = label.statement
    for home in homes[:2]:
        entry = next(each for each in statement.children if each.holds(label))
        rest = ", ".join(each.text for each in statement.children[1:] if each != entry)
        old = f"from {statement.field('module_name').text} import {rest}\n{file.indent_of(statement)}" * bool(rest)
        splices = [writing.replace(statement, f"{old}from {home} import {entry.text}")]
        why, risk = f"{name} is in {home}, not in {module}.", f"Other code may still look for it in {module}."
        yield Draft("import", BEST, Odds.SURE, splices, f"Import {name} from {home}", why, risk, may_edit_tests=True)


def _variables(file: File, name: str) -> list[Node]:
    return [each for each in file.words(name) if each.kind == "name" and each.parent.field("attribute") != each]


def _importers(situation: Situation) -> list[File]:
    """Node often has no frame for a failed import, and names the importer in its message."""
    project = situation.project
    words = re.findall(r"[^\s'\"/]++(?=['\"\s]|$)", situation.message)[:40]
    paths = [
        situation.failure.test_file,
        *(path for word in words for path in project.clues.repository.named(word)[:3]),
    ]
    files = [*(site.file for site in situation.sites), *(project.file(path) for path in paths if path)]
    return [each for each in dict.fromkeys(files) if each.grammar in JAVASCRIPT_GRAMMARS][:5]


def _script_module(situation: Situation, source: Node, target: str, exact: str | None) -> Iterator[Draft]:
    file, old, stem = source.file, string_of(source) or "", stem_of(target)
    paths = [each for each in situation.project.kin(file) if each != file.path]
    beside = {stem_of(each): each for each in paths if posixpath.dirname(each) == posixpath.dirname(target)}
    found = [(exact, Odds.SURE)] if exact else [(each, Odds.SURE) for each in paths if stem_of(each) == stem][:2]
    found += [(beside[like.name], like.odds) for like in alike(situation, stem, beside) if not exact]
    for path, odds in found:
        new, extension = posixpath.splitext(relative_to(file, path))
        new += extension if exact else posixpath.splitext(old)[1]
        splices, why = (
            [writing.replace(source, source.text.replace(old, new))],
            f"{old} was not found, and {path} exists.",
        )
        title = f"Import {new} instead of {old}"
        yield Draft("import", QUICK, odds, splices, title, why, _RISK, may_edit_tests=odds is Odds.SURE)


def _script_export(situation: Situation, statement: Node, name: str, module: File) -> Iterator[Draft]:
    file, known = statement.file, bindings(module.root)
    for listed in statement.own("named_imports", "object_pattern"):
        label = next((each for each in listed.own("name") if each.text == name), None)
        if label and name in known:
            yield from _not_exported(listed, known[name][0])
        elif label:
            known |= {each.name: [each.label] for each in module.all("member") if each.is_written}
            uses = [label] if label.parent.field("alias") else _variables(file, name)
            for like in alike(situation, name, known):
                yield from respelt(situation, uses, like, known[like.name][0], f"{module.path} exports no {name}")


def _not_exported(listed: Node, label: Node) -> Iterator[Draft]:
    module, name = label.file, label.text
    text = module.data.decode()
    if re.search(rf"(?:export default (?:async )?(?:function |class )?|module\.exports = ){re.escape(name)}\b", text):
        if len(listed.children) == 1:
            why, title = f"{module.path} exports {name} as its default.", f"Import {name} as the default export"
            risk, splices = "It follows whatever that default becomes.", [writing.replace(listed, name)]
            yield Draft("import", QUICK, Odds.SURE, splices, title, why, risk, may_edit_tests=True)
        return
    exports = [each.right for each in module.all("assignment") if each.left.text == "module.exports"]
    if exports and exports[0].kind == "mapping" and exports[0].children:
        splice = writing.add_to(exports[0].children, name)
    elif listed.type == "named_imports" and label.statement.type != "export_statement":
        splice = writing.prefix(label.statement, "export ")
    else:
        return
    why, risk = f"{module.path} defines {name} and does not export it.", "It becomes part of that module's interface."
    yield Draft("import", BEST, Odds.SURE, [splice], f"Export {name} from {module.path}", why, risk)
