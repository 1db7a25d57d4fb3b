"""What package.json and the project's scripts show about a failed import or npm script."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Any

from sleuth.codebase.packages import Packages
from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors.files import whereabouts
from sleuth.triage.patterns.inspectors.outline import SCRIPT_EXTENSIONS, outline_of, script_at
from sleuth.triage.patterns.inspectors.scene import Scene, Sources, line_at
from sleuth.triage.patterns.inspectors.spelling import Places, nearest, resembling

MAX_ENTRIES = 1000
MAX_SCRIPTS = 100

_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_ROOT_ALIASES = ("@/", "~/")
_PACKAGE = re.compile(r"(?:@[\w.-]++/)?\w[\w.-]*+(?=/|$)")
_IMPORTER = re.compile(r"""(?:Require stack:\s{1,9}+- |imported from |['"] from ['"])([^\s'"]{1,300}+)""")
_PATH = re.compile(r"\.{0,2}+[/\\]|[A-Za-z]:[/\\]|file:")
_EXPORTED = re.compile(
    r"\bexport (?>declare |abstract |async ){0,2}+(?:function\*?|class|const|let|var|type|interface|enum) ([\w$]++)"
    r"|\bexports\.([\w$]++) ?="
)
_EXPORT_LIST = re.compile(r"\bexport (?:type )?\{([^{}]{0,4000}+)\}")
_LISTED_NAME = re.compile(r"(?<![\w$])([\w$]++)\s{0,80}+(?:,|$)")
_DEFAULT = re.compile(r"\bexport default (?:async )?(?:function\*? |class )?([\w$]++)")


def node_module(scene: Scene) -> Iterator[Finding]:
    """For a path, the file that is meant. For a package, whether it is declared, and whether it is the project's."""
    module, importer = scene.get("module"), _importer(scene)
    if module.startswith(_ROOT_ALIASES):
        yield from islice(whereabouts(scene, module[2:], SCRIPT_EXTENSIONS), 1)
    elif _PATH.match(module):
        if module.startswith(".") and importer:
            module = posixpath.join(posixpath.dirname(importer), module)
        yield from islice(whereabouts(scene, module, SCRIPT_EXTENSIONS), 1)
    elif package := _PACKAGE.match(module):
        yield from islice(_package(scene, module, package[0], importer), 1)


def node_export(scene: Scene) -> Iterator[Finding]:
    """What the project's module exports in place of the name."""
    module, name, importer = scene.get("module"), scene.get("name"), _importer(scene)
    target = posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))
    if not (importer and module.startswith(".") and (path := script_at(scene.sources, target))):
        return
    code = "\n".join(outline_of(path, scene.sources.text(path)).code)
    places: Places = {}
    for match in islice(_EXPORTED.finditer(code), 500):
        places[match[1] or match[2]] = (path, line_at(code, match.start()))
    for match in islice(_EXPORT_LIST.finditer(code), 500):
        places |= dict.fromkeys(_LISTED_NAME.findall(match[1]), (path, line_at(code, match.start())))
    default = _DEFAULT.search(code)
    if default and default[1] == name:
        text = f"{path} exports {name} as its default, not by name."
        yield Finding(text=text, path=path, line=line_at(code, default.start()))
    elif name == "default" and places and not default and "default" not in places:
        yield Finding(text=f"{path} has named exports, such as {next(iter(places))}, and no default.", path=path)
    else:
        yield from resembling(name, places, kind="export")


def npm_script(scene: Scene) -> Iterator[Finding]:
    """The package that has the script, a script of nearly that name, or the scripts that there are."""
    name = scene.get("name")
    scripts = {
        path: _table(scene.sources, path, "scripts")[:MAX_SCRIPTS]
        for path in scene.sources.named("package.json".__eq__)
    }
    holders = [path for path in scripts if name in scripts[path]]
    places = {
        each: (path, _key_line(scene.sources, path, each)) for path in reversed(scripts) for each in scripts[path]
    }
    if holders:
        yield Finding(text=f"That script is in {' and '.join(holders[:3])}.", path=holders[0], line=places[name][1])
    elif similar := list(resembling(name, places, kind="script")):
        yield from similar
    elif len(scripts) == 1 and 0 < len(places) <= 10:
        yield Finding(text=f"The scripts are {', '.join(places)}.", path=next(iter(scripts)))


def module_type(scene: Scene) -> Iterator[Finding]:
    """What the nearest package.json says that the failing file is."""
    path = scene.raised_at[0] if scene.raised_at else ""
    for manifest in scene.sources.above(path, "package.json")[:1] if path.endswith(".js") else ():
        document = _document(scene.sources, manifest)
        if (kind := document.get("type")) in ("module", "commonjs"):
            line = _key_line(scene.sources, manifest, "type")
            yield Finding(text=f'{manifest} sets "type": "{kind}" for {path}.', path=manifest, line=line)
        elif document and kind is None:
            yield Finding(text=f'{manifest}, which covers {path}, sets no "type".', path=manifest)


def declaration(sources: Sources, package: str, near: str) -> Iterator[Finding]:
    """The package.json above `near` that declares the package, and whether it is installed here."""
    above = sources.above(near, "package.json")
    for path, section in product(above, _SECTIONS):
        if package in _table(sources, path, section):
            installed = any(
                sources.exists(f"{each.removesuffix('package.json')}node_modules/{package}") for each in above
            )
            state = (
                "this checkout's node_modules holds it" if installed else "no node_modules of this checkout holds it"
            )
            text = f"{path} declares {package} in {section}, and {state}."
            yield Finding(text=text, path=path, line=_key_line(sources, path, package))
            return


def _key_line(sources: Sources, path: str, key: str) -> int:
    text = sources.text(path)
    return line_at(text, max(text.find(f'"{key}":'), 0))


def _package(scene: Scene, module: str, package: str, importer: str) -> Iterator[Finding]:
    sources = scene.sources
    if folder := Packages(sources.repository).folder("npm", package):
        yield Finding(text=f"{package} is the project's own package in {folder}.", path=f"{folder}/package.json")
    yield from declaration(sources, package, importer)
    if importer and (beside := script_at(sources, posixpath.join(posixpath.dirname(importer), module))):
        yield Finding(text=f"The project has {beside}; without ./ the import names a package.", path=beside)
    for path in sources.named("package.json".__eq__, importer):
        if any(package in _table(sources, path, section) for section in _SECTIONS):
            yield Finding(text=f"{path} declares {package}.", path=path, line=_key_line(sources, path, package))
    above = sources.above(importer, "package.json")
    if near := nearest(package, (name for path in above for each in _SECTIONS for name in _table(sources, path, each))):
        yield Finding(text=f"The project has the dependency '{near.name}'; the name differs {near.difference}.")
    if above and not any(f'"{package}"' in sources.text(path) or not sources.text(path) for path in above):
        yield Finding(text=f"{above[0]} does not declare {package}.", path=above[0])


def _importer(scene: Scene) -> str:
    """The file that holds the import. The message names it where the trace may not."""
    if printed := _IMPORTER.search(scene.text):
        path = "/" + printed[1].replace("\\", "/")
        named = scene.sources.repository.named(posixpath.basename(path))
        return max(
            (each for each in named if path.endswith(f"/{each}") and "node_modules" not in path), key=len, default=""
        )
    return scene.near


def _document(sources: Sources, path: str) -> dict[str, Any]:
    return _parse(sources.text(path))


@lru_cache(maxsize=32)
def _parse(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def _table(sources: Sources, path: str, key: str) -> list[str]:
    table = _document(sources, path).get(key)
    return list(islice(table, MAX_ENTRIES)) if isinstance(table, dict) else []
