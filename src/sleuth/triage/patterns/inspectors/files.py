"""A file that was not found: where it is instead, and under what name."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice, takewhile

from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors.scene import Scene, line_at, nearest_first
from sleuth.triage.patterns.inspectors.spelling import nearest

MAX_NAMESAKES = 2

_NOT_THE_PROJECTS = re.compile(
    r"^/(?:etc|proc|sys|dev|run|var/run|bin|lib|usr/(?:local/)?(?:bin|lib|include|share))/"
    r"|(?:^|/)(?:node_modules|site-packages)/"
)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/|~")
_TEMPLATES = (".example", ".sample", ".template", ".dist")
_SCHEMA_FILE = re.compile(r"(?:^|/)(?:migrations?|migrate|alembic)/|\.(?:sql|prisma)$|(?:^|/)schema\.rb$")
_SQL_NAME = re.compile(r"\w{1,80}+(?>\.\w{1,80}+){0,2}+")


def file(scene: Scene) -> Iterator[Finding]:
    """The project's file that the missing path most likely means."""
    path = ".".join(filter(None, (scene.get("path"), scene.get("extension"))))
    yield from islice(whereabouts(scene, path), 1)


def ruby_require(scene: Scene) -> Iterator[Finding]:
    """The Gemfile's line for what was required, or the project's file of that name."""
    module = scene.get("module")
    names = "|".join(re.escape(name) for name in (module, module.replace("/", "-"), module.partition("/")[0]) if name)
    for path in scene.sources.above(scene.near, "Gemfile") if names else ():
        text = scene.sources.text(path)
        if match := re.search(rf"""^[ \t]{{0,20}}+gem[ (]["']({names})["']""", text, re.MULTILINE):
            finding = f"{path} declares {match[1]}; the Ruby that ran lacks it, or ran outside the bundle."
            yield Finding(text=finding, path=path, line=line_at(text, match.start()))
            return
    yield from islice(whereabouts(scene, f"{module.removesuffix('.rb')}.rb"), 1)


def schema(scene: Scene) -> Iterator[Finding]:
    """The migration that creates the table, column or constraint."""
    if not _SQL_NAME.fullmatch(scene.get("name")):
        return
    *owners, name = scene.get("name").split(".")
    creation = re.compile(
        r"\b(?:create[ _]table(?: if not exists)?|add[ _]column(?: if not exists)?|constraint|unique index)"
        rf"""[ (]{{1,3}}+(?:["'`:]?\w{{1,80}}+["'`]?(?:\.|, ))?(?:sa\.Column\()?["'`:]?{name}\b""",
        re.IGNORECASE,
    )
    paths = [path for path in scene.sources.files if _SCHEMA_FILE.search(path)]
    for path, text in scene.sources.holding(name, paths[::-1]):
        if (match := creation.search(text)) and all(owner in text for owner in owners[-1:]):
            yield Finding(text=f"{path} creates '{name}'.", path=path, line=line_at(text, match.start()))
            return


def whereabouts(scene: Scene, printed: str, endings: tuple[str, ...] = ()) -> Iterator[Finding]:
    """Findings on a path that was not found, the surest first. `endings` are those that it may have left off."""
    repository = scene.sources.repository
    path = posixpath.normpath(re.sub(r"\\++", "/", printed).removeprefix("file://"))
    path = path.removeprefix(f"{repository.root.as_posix()}/") if _ABSOLUTE.match(path) else path
    if path.rpartition("/")[2] in ("", ".", "..") or _NOT_THE_PROJECTS.search(path):
        return
    if repository.has(path):
        if not scene.sources.exists(path):
            yield Finding(text=f"Git tracks {path}, and it is missing from the working tree.", path=path)
        elif not _ABSOLUTE.match(printed) and not endings:
            yield Finding(text=f"{path} exists, seen from the repository's root.", path=path)
        return
    options = [path + ending for ending in ("", *endings)]
    yield from _in_another_case(scene, options)
    yield from _in_another_folder(scene, options)
    yield from _beside(scene, path, endings)


def _in_another_case(scene: Scene, options: list[str]) -> Iterator[Finding]:
    names = {posixpath.basename(option).lower() for option in options}
    for found in scene.sources.named(lambda name: name.lower() in names, scene.near):
        for option in options:
            alike = _shared(found.lower(), option.lower())
            if alike > _shared(found, option) and alike >= min(found.count("/"), option.count("/"), 1) + 1:
                yield Finding(text=f"The project has {found}; the path differs in case.", path=found)


def _in_another_folder(scene: Scene, options: list[str]) -> Iterator[Finding]:
    shared = {
        found: _shared(found, option)
        for option in options
        for found in scene.sources.repository.named(posixpath.basename(option))
        if _shared(found, option) > 1 or not posixpath.basename(found).startswith(("index.", "__init__."))
    }
    most = max(shared.values(), default=0)
    best = nearest_first([found for found in shared if shared[found] == most], scene.near)
    if 0 < len(best) <= MAX_NAMESAKES:
        yield Finding(text=f"The project has {' and '.join(best)}.", path=best[0])


def _beside(scene: Scene, path: str, endings: tuple[str, ...]) -> Iterator[Finding]:
    """A file in the same folder with nearly that name."""
    folder, _, name = path.rpartition("/")
    folders = {posixpath.dirname(each) for each in scene.sources.files}
    fitting = [each for each in folders if each == folder or (each and f"/{folder}".endswith(f"/{each}"))]
    fitting = fitting or [each for each in folders if folder and each.endswith(f"/{folder}")][:1]
    if not fitting:
        return
    home = max(fitting, key=len)
    beside = {posixpath.basename(each): each for each in scene.sources.files if posixpath.dirname(each) == home}
    for template in (beside[name + ending] for ending in _TEMPLATES if name + ending in beside):
        yield Finding(text=f"The project has {template}, a template for that file.", path=template)
    stem, extension = posixpath.splitext(name)
    stems = {posixpath.splitext(each)[0]: beside[each] for each in beside if each.endswith(endings or extension)}
    if near := nearest(name if endings and extension not in endings else stem, stems):
        found = stems[near.name]
        yield Finding(text=f"The project has {found}; the name differs {near.difference}.", path=found)
    for found in (beside[each] for each in beside if extension and posixpath.splitext(each)[0] == stem):
        yield Finding(text=f"The project has {found}, with another extension.", path=found)


def _shared(first: str, second: str) -> int:
    """How many components the two paths have in common at their ends."""
    pairs = zip(reversed(first.split("/")), reversed(second.split("/")), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
