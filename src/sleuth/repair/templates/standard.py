"""Which standard module has a name, judged by what the name is there and by how the file uses it."""

import importlib
import importlib.util
import inspect
import json
import os
import re
import sys
import sysconfig
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sleuth import process
from sleuth.repair.templates.nodes import Node

# Plain words and constants that mean the standard one, and need no proof of that from their use.
_CUSTOMARY = {
    "decimal": "ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_DOWN ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP",
    "math": "inf nan pi tau",
    "os": "environ getcwd getenv listdir makedirs",
    "string": "ascii_letters ascii_lowercase ascii_uppercase digits hexdigits punctuation whitespace",
    "sys": "argv stderr stdin stdout",
    "typing": "TYPE_CHECKING",
}
_FIRST = (
    "math itertools functools collections collections.abc pathlib dataclasses time datetime decimal enum json os.path "
    "copy contextlib random statistics re string textwrap typing operator io uuid urllib.parse unittest.mock queue "
    "threading path util events crypto url fs fs/promises"
).split()
_SUBMODULES = (
    "collections.abc concurrent.futures email.message email.utils html.parser http.client http.cookies http.server "
    "importlib.metadata importlib.resources logging.handlers os.path unittest.mock urllib.error urllib.parse "
    "urllib.request xml.etree.ElementTree"
).split()
# Importing these does something or needs a screen, or their names are only those of another module.
_LEFT_OUT = frozenset(
    "antigravity builtins curses distutils ensurepip genericpath idlelib lib2to3 nt ntpath nturl2path posix posixpath "
    "pydoc pydoc_data readline rlcompleter site sre_compile sre_constants sre_parse test this tkinter turtle "
    "turtledemo venv".split()
)
# A proposal is run. `remove(x)` or `kill(x)` may well be the project's own, and the standard one would do harm.
_ACTING = ("bdb", "os", "pdb", "pty", "shutil", "signal", "subprocess", "sys", "webbrowser")
_ACTING_IN_NODE = ("child_process", "cluster", "fs", "fs/promises", "process")
_CUSTOMARY_IN_NODE = ("EOL", "mkdir", "readdir", "spawn", "stat")
_NODE_EXPORTS = """
const found = {};
for (const name of require("module").builtinModules) {
  if (/^_|^(sys|constants|console|domain|punycode|repl|wasi|trace_events)$|^(path|inspector)\\//.test(name)) continue;
  try {
    const whole = require(name);
    const keys = Object.keys(whole).filter((key) => !/^(_|log$|debug$)/.test(key));
    found[name] = Object.fromEntries(keys.map((key) => [key, typeof whole[key] === "function"]));
  } catch {}
}
console.log(JSON.stringify(found));
"""
_TYPE_PLACES = ("type", "except_clause", "as_pattern", "raise", "subscript", "type_annotation")


@dataclass(frozen=True, slots=True)
class _Uses:
    calls: list[Node]
    members: set[str]
    is_decorator_or_key: bool
    is_type: bool
    is_awaited: bool

    @classmethod
    def of(cls, uses: list[Node]) -> "_Uses":
        return cls(
            [each.parent for each in uses if each.is_called],
            {each.parent.name for each in uses if each.parent.kind == "member" and each.parent.owner == each},
            any(each.parent.type == "decorator" or _is_a_callback(each) for each in uses),
            any(each.parent.kind in _TYPE_PLACES for each in uses),
            any(each.parent.parent.kind == "await" or each.parent.parent.name == "then" for each in uses),
        )


def python_module_named(name: str, uses: list[Node]) -> str | None:
    """What to import for `name.member`. That is `urllib.parse` for `urllib.parse.quote`."""
    members = _Uses.of(uses).members
    if name not in sys.stdlib_module_names or not members:
        return None
    if name in _LEFT_OUT:
        return name
    inner = (each for each in _SUBMODULES if each.split(".")[0] == name and each.split(".")[1] in members)
    has_one = not _public(name) or any(hasattr(sys.modules[name], each) for each in members)
    return next((each for each in inner if each != "os.path"), name if has_one else None)


def is_a_node_module(name: str, uses: list[Node]) -> bool:
    how, names = _Uses.of(uses), node_exports().get(name, {})
    return not how.members.isdisjoint(names) or (name == "assert" and bool(how.calls))


def python_modules_with(name: str, uses: list[Node], imported: Collection[str]) -> list[str]:
    """The likeliest first. It goes by Sleuth's own Python, and verification shows whether the project's agrees."""
    if name.startswith("_") or name in ("main", "test"):
        return []
    how, found = _Uses.of(uses), []
    customary = [module for module, names in _CUSTOMARY.items() if name in names.split()]
    for module in customary or _mentioning(name):
        value = _public(module).get(name)
        is_known = bool(customary) or (module in imported and (name.isupper() or bool(how.calls)))
        if value is not None and _fits(value, how) and (is_known or _is_shown(name, module, value, how)):
            found.append((inspect.iscoroutinefunction(value) != how.is_awaited, _rank(module, imported), value))
    firsts: dict[int, str] = {}
    for _, (*_, module), value in sorted(found, key=lambda each: each[:2]):
        firsts.setdefault(id(value), module)
    return list(firsts.values())


def node_modules_with(name: str, uses: list[Node], imported: Collection[str]) -> list[str]:
    how = _Uses.of(uses)

    def suits(module: str, is_function: bool) -> bool:
        is_known = module in imported or name in _CUSTOMARY_IN_NODE
        if not is_function:
            return not how.calls and name[0].isupper() and (is_known or bool(how.members))
        is_used = bool(how.calls) or how.is_decorator_or_key or name[0].isupper()
        return is_used and (is_known or module not in _ACTING_IN_NODE or not name.islower())

    found = [module for module, names in node_exports().items() if name in names and suits(module, names[name])]
    return sorted(found, key=lambda each: (each.endswith("/promises") != how.is_awaited, _rank(each, imported)))


@cache
def node_exports() -> dict[str, dict[str, bool]]:
    """Each built-in module's names, and whether each is a function. Empty without Node."""
    plain = {name: value for name, value in os.environ.items() if not name.startswith("NODE_")}
    try:
        done = process.run(["node", "--no-warnings", "-e", _NODE_EXPORTS], cwd=Path.cwd(), timeout=20, env=plain)
        found: dict[str, dict[str, bool]] = json.loads(done.stdout)
    except (OSError, ValueError):
        return {}
    return found


def _rank(module: str, imported: Collection[str]) -> tuple[bool, int, str]:
    place = _FIRST.index(module) if module in _FIRST else len(_FIRST) + module.count(".") + module.count("/")
    return module not in imported, place, module


def _is_a_callback(use: Node) -> bool:
    if use.parent.type == "keyword_argument":
        return use.parent.name in ("key", "default_factory", "type")
    return use.parent.parent.name in ("map", "filter", "reduce", "partial", "defaultdict", "promisify")


def _fits(value: object, how: _Uses) -> bool:
    if any(not hasattr(value, each) for each in how.members) or (how.calls and not callable(value)):
        return False
    return all(_takes(value, each.arguments) for each in how.calls)


def _takes(value: object, arguments: list[Node]) -> bool:
    if not callable(value) or any("splat" in each.type for each in arguments):
        return True
    try:
        signature = inspect.signature(value)
    except (TypeError, ValueError):
        return True
    named = dict.fromkeys(each.name for each in arguments if each.type == "keyword_argument")
    try:
        signature.bind(*arguments[: len(arguments) - len(named)], **named)
    except TypeError:
        return False
    return True


def _is_shown(name: str, module: str, value: object, how: _Uses) -> bool:
    """A bare `name`, `index` or `DEBUG` is the project's variable, though `os`, `operator` and `logging` have one."""
    if not callable(value):
        return bool(how.members)
    if name[0].isupper():
        return True
    if isinstance(value, type):
        return bool(how.calls or how.members or how.is_type or how.is_decorator_or_key) and name != "error"
    return bool(how.calls or how.members or how.is_decorator_or_key) and (module not in _ACTING or "_" in name)


def _mentioning(name: str) -> Iterator[str]:
    """Reading the sources spares most of the imports."""
    word = name.encode()
    defines = re.compile(rb"""['"]%b['"]|^ *+(?:(?:def|class) %b\b|%b *+[=:])""" % ((re.escape(word),) * 3), re.M)
    for module, source in _sources().items():
        if source is None or (word in source and defines.search(source)):
            yield module


@cache
def _sources() -> dict[str, bytes | None]:
    """None where the names come from native code or from other files."""
    home, found = Path(sysconfig.get_path("stdlib")), {}
    for module in (*sys.stdlib_module_names, *_SUBMODULES):
        if not module.startswith("_") and module not in _LEFT_OUT:
            stem = home.joinpath(*module.split("."))
            file = next((each for each in (stem.with_suffix(".py"), stem / "__init__.py") if each.is_file()), None)
            source = file.read_bytes() if file else None
            found[module] = None if source and b" import *" in source else source
    return found


@cache
def _public(module: str) -> dict[str, object]:
    try:
        spec = importlib.util.find_spec(module.partition(".")[0])
        # A file of the same name in the current folder is not the standard module.
        homes = ("built-in", "frozen", sysconfig.get_path("stdlib"), sys.base_exec_prefix + os.sep + "lib")
        if spec is None or not (spec.origin or "").startswith(homes):
            return {}
        with warnings.catch_warnings(action="ignore"):
            loaded = importlib.import_module(module)
            offered = getattr(loaded, "__all__", None)
            values = {each: getattr(loaded, each, None) for each in offered or dir(loaded)}
    except Exception:  # Whatever this platform or this build lacks.
        return {}
    own = (module, f"_{module}")
    return {
        name: value
        for name, value in values.items()
        if not inspect.ismodule(value) and (offered or (getattr(value, "__module__", None) or module) in own)
    }
