"""Values as trees from which source can be written. Types must match exactly, and no `__repr__` of a project runs."""

from __future__ import annotations

from types import MemberDescriptorType
from typing import Any

from .naming import class_name, file_of

MOST_NODES, MOST_CHARS, MOST_STEPS = 150, 1500, 8

_OPAQUE = ["opaque"]
_SEQUENCES: dict[type, str] = {list: "list", tuple: "tuple", set: "set"}
_PATHS = {"PosixPath": "Path", "WindowsPath": "Path", "PurePosixPath": "PurePosixPath"}
_MOST_LIVES = 5000


class Unwritable(Exception):
    pass


class Life:
    """How an object was made, the calls that have changed it since, and the state that those left."""

    def __init__(self, kind: type, arguments: list[Any], state: dict[str, Any]) -> None:
        self.kind, self.arguments, self.state = kind, arguments, state
        self.steps: list[Any] = []


class Speller:
    def __init__(self, root: str) -> None:
        self.root = root
        self.lives: dict[int, Life] = {}
        """By identity. If another object takes an address over, its state still decides what is written."""

    def born(self, value: Any, arguments: list[Any]) -> None:
        if len(self.lives) >= _MOST_LIVES:
            self.lives.pop(next(iter(self.lives)), None)
        self.lives[id(value)] = Life(type(value), arguments, self.state(value))

    def life_of(self, value: Any) -> Life | None:
        life = self.lives.get(id(value))
        return life if life and life.kind is type(value) else None

    def state(self, value: Any) -> dict[str, Any]:
        return {name: self.attempt(each) or _OPAQUE for name, each in attributes(value).items()}

    def attempt(self, value: Any, *, compared: bool = False) -> Any:
        try:
            return Walk(self, compared=compared).node(value)
        except (Unwritable, RecursionError):
            return None

    def facts(self, value: Any) -> dict[str, Any]:
        """What `==` can check: the value itself under "", or else its public attributes."""
        whole = self.attempt(value, compared=True)
        if whole or not self.is_own(type(value)):
            return {"": whole} if whole else {}
        return self.fields(value)

    def fields(self, value: Any) -> dict[str, Any]:
        public = {name: each for name, each in attributes(value).items() if not name.startswith("_")}
        found = {name: self.attempt(each, compared=True) for name, each in public.items()}
        return {name: node for name, node in found.items() if node}

    def is_own(self, kind: type) -> bool:
        file = file_of(kind)
        is_relative = file.endswith(".py") and file[0] not in "/\\" and ":" not in file
        return (file.startswith(self.root) or is_relative) and "-packages" not in file


class Walk:
    """One budget, and one memory of what can change: two names for one list cannot be written as two lists."""

    def __init__(self, speller: Speller, *, compared: bool = False) -> None:
        self._speller, self._compared = speller, compared
        self._nodes, self._chars = MOST_NODES, MOST_CHARS
        self._seen: set[int] = set()

    def node(self, value: Any) -> Any:
        kind = type(value)
        self._nodes -= 1
        self._chars -= len(value) if kind in (str, bytes) else 0
        if self._nodes < 0 or self._chars < 0:
            raise Unwritable
        if kind is str or kind is bytes:
            return ["text", value] if kind is str else ["bytes", value.decode("latin-1")]
        if value is None or kind in (bool, range) or (kind is int and value.bit_length() < 256):
            return ["code", repr(value)]
        if kind is float:
            if value != value and self._compared:
                raise Unwritable
            return ["code", repr(value)] if value - value == 0 else _made("builtins", "float", ["text", repr(value)])
        if kind in (list, set, dict):
            self._once(value)
        if kind is dict:
            return ["dict", [[self.node(key), self.node(each)] for key, each in value.items()]]
        if kind in _SEQUENCES:
            items = [self.node(each) for each in value]
            return [_SEQUENCES[kind], sorted(items, key=repr) if kind is set else items]
        return self._standard(value, kind) or self._named(value, kind)

    def _once(self, value: Any) -> None:
        if id(value) in self._seen and not self._compared:
            raise Unwritable
        self._seen.add(id(value))

    def _standard(self, value: Any, kind: type) -> Any:
        module, name = kind.__module__.partition(".")[0], kind.__name__
        if self._speller.is_own(kind):
            return None
        if (module, name) in (("decimal", "Decimal"), ("uuid", "UUID"), ("fractions", "Fraction")):
            return _made(module, name, self.node(str(value)))
        if module == "pathlib" and name in _PATHS:
            return _made(module, _PATHS[name], self.node(value.as_posix()))
        if module == "datetime":
            return self._moment(value, name)
        if kind is frozenset or kind is bytearray:
            return _made("builtins", name, self.node(set(value) if kind is frozenset else bytes(value)))
        if module == "collections" and name in ("OrderedDict", "Counter"):
            return _made(module, name, self.node(dict(value)))
        if module == "collections" and name == "defaultdict" and value.default_factory in (int, list, set, dict):
            items = self.node(dict(value))
            return items if self._compared else _made(module, name, ["code", value.default_factory.__name__], items)
        if (module, name) in (("argparse", "Namespace"), ("types", "SimpleNamespace")):
            return ["make", module, name, [[key, self.node(each)] for key, each in vars(value).items()], []]
        return None

    def _moment(self, value: Any, name: str) -> Any:
        if name == "timezone":
            is_utc = value is type(value).utc
            return ["name", "datetime", "timezone.utc"] if is_utc else self._offset(value)
        if name == "timedelta":
            parts = [[each, getattr(value, each)] for each in ("days", "seconds", "microseconds")]
            return ["make", "datetime", name, [[key, self.node(each)] for key, each in parts if each], []]
        day, clock = ["year", "month", "day"], ["hour", "minute", "second", "microsecond"]
        fields = {"date": day, "time": clock, "datetime": day + clock}.get(name)
        if fields is None or (name != "date" and value.fold):
            raise Unwritable
        numbers = [getattr(value, each) for each in fields]
        while len(numbers) > (2 if name == "time" else 3) and not numbers[-1]:
            numbers.pop()
        node = _made("datetime", name, *map(self.node, numbers))
        if getattr(value, "tzinfo", None) is not None:
            node[3].append(["tzinfo", self.node(value.tzinfo)])
        return node

    def _offset(self, zone: Any) -> Any:
        return _made("datetime", "timezone", self.node(zone.utcoffset(None)))

    def _named(self, value: Any, kind: type) -> Any:
        name = class_name(kind)
        if name is None:
            raise Unwritable
        if any(each.__name__ == "Enum" and each.__module__ == "enum" for each in kind.__mro__):
            if not str(value._name_).isidentifier() or value._name_ is None:
                raise Unwritable
            return ["name", name[0], f"{name[1]}.{value._name_}"]
        if not self._speller.is_own(kind):
            raise Unwritable
        if issubclass(kind, tuple) and "_fields" in vars(kind):
            return ["make", *name, [[key, self.node(value[at])] for at, key in enumerate(value._fields)], []]
        if any(each.__module__ == "builtins" for each in kind.__mro__[:-1]):
            raise Unwritable  # Its attributes are not all of its state.
        held = attributes(value) if hasattr(kind, "__pydantic_fields__") else {}
        if "__pydantic_fields_set__" in held and not held.get("__pydantic_extra__") and not self._compared:
            self._once(value)
            given = (each for each in held if each in held["__pydantic_fields_set__"])
            return ["make", *name, [[each, self.node(held[each])] for each in given], []]
        return self._built(value, kind, name)

    def _built(self, value: Any, kind: type, name: list[str]) -> Any:
        options = vars(kind).get("__dataclass_params__")
        if not (options and options.frozen):
            self._once(value)
        is_plain = options and options.init and not hasattr(kind, "__post_init__")
        is_bare = not any("__init__" in vars(each) or "__new__" in vars(each) for each in kind.__mro__[:-1])
        life = Life(kind, [], {}) if is_bare else self._speller.life_of(value)
        fields = self._fields(value, kind) if is_plain and (self._compared or not (life and life.steps)) else None
        if self._compared and not (fields is not None and options and options.eq):
            raise Unwritable
        return ["make", *name, fields, []] if fields is not None else ["make", *name, *self._history(value, life)]

    def _fields(self, value: Any, kind: Any) -> list[Any] | None:
        held = attributes(value)
        fields = [each for each in kind.__dataclass_fields__.values() if each._field_type.name == "_FIELD"]
        if set(held) != {each.name for each in fields} or not all(each.init for each in fields):
            return None
        return [[each.name, self.node(held[each.name])] for each in fields if held[each.name] is not each.default]

    def _history(self, value: Any, life: Life | None) -> list[Any]:
        if life is None or len(life.steps) > MOST_STEPS:
            raise Unwritable
        held, state = attributes(value), self._speller.state(value)
        changed = [name for name in {**state, **life.state} if state.get(name) != life.state.get(name)]
        if any(name.startswith("_") or name not in held for name in changed):
            raise Unwritable
        self._nodes -= len(repr((life.arguments, life.steps))) // 40
        return [life.arguments, [*life.steps, *(["set", name, self.node(held[name])] for name in changed)]]


def attributes(value: Any) -> dict[str, Any]:
    found = {}
    for kind in type(value).__mro__[:-1]:
        for name, member in list(vars(kind).items()) if "__slots__" in vars(kind) else ():
            if type(member) is MemberDescriptorType:
                try:
                    found[name] = member.__get__(value)
                except AttributeError:
                    continue
    try:
        return {**found, **object.__getattribute__(value, "__dict__")}
    except AttributeError:
        return found


def _made(module: str, name: str, *arguments: Any) -> Any:
    return ["make", module, name, [[None, each] for each in arguments], []]
