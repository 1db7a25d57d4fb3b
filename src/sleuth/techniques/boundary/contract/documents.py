"""A schema file and the files beside it that it refers to. Nothing else is ever opened."""

from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urldefrag, urljoin

from referencing import Registry, Resource, Specification
from referencing.exceptions import NoSuchResource, Unresolvable

from sleuth.errors import SleuthError
from sleuth.techniques.boundary.contract.parsing import parse
from sleuth.techniques.boundary.reading.recording import text_of

MAX_BYTES = 32 * 1024**2

# The folder is given a made-up address, so that no reference is resolved against the real file system.
_FOLDER = "file:///schemas/"
_LONGEST_CHAIN = 50


class Documents:
    def __init__(self, path: Path, root: Any, specification: Specification[Any]) -> None:
        self.root = root
        self.unfollowed: dict[str, None] = {}
        """The references that lead to no file within the folder, in order."""
        self._folder, self._specification = path.absolute().parent.resolve(), specification
        self._places: dict[int, str] = {}
        self._loaded: dict[str, Resource[Any]] = {}
        self.uri = _FOLDER + quote(path.name, errors="replace")
        # A schema that names itself by a web address still keeps its siblings beside it.
        own_id = specification.id_of(root) if isinstance(root, dict) else None
        self._bases = (_FOLDER, *([urljoin(own_id, ".")] if own_id and "://" in own_id else ()))
        registry: Registry[Any] = Registry(retrieve=self._retrieve)  # type: ignore[call-arg]
        self.registry = registry.with_resource(self.uri, self._adopt(self.uri, root))

    def place(self, node: Any) -> str | None:
        """The address of an object of any of the documents."""
        return self._places.get(id(node))

    def rule(self, node: Any) -> str | None:
        """The same for a person: `api.yaml#/components/schemas/Order`."""
        place = self.place(node)
        return place and unquote(place.removeprefix(_FOLDER)).removesuffix("#")

    def at(self, reference: str, beside: Any) -> Any:
        """What a reference that stands in the object `beside` leads to, or None."""
        try:
            base = urldefrag(self.place(beside) or self.uri).url
            return self.registry.resolver(base).lookup(reference).contents
        except (Unresolvable, ValueError, TypeError) as error:
            self.give_up(reference, error)
            return None

    def resolved(self, node: Any) -> dict[str, Any]:
        """An object, after any chain of references. Empty if it is none, or the chain is broken or a circle."""
        for _ in range(_LONGEST_CHAIN):
            if not isinstance(node, dict) or not isinstance(node.get("$ref"), str):
                return node if isinstance(node, dict) else {}
            reference, node = node["$ref"], self.at(node["$ref"], node)
        self.unfollowed[reference] = None
        return {}

    def give_up(self, reference: str, error: BaseException | None) -> None:
        """A sibling file that is there but is refused stays an error."""
        while error:
            if isinstance(error, SleuthError):
                raise error from None
            error = error.__cause__
        self.unfollowed[reference] = None

    def _retrieve(self, uri: str) -> Resource[Any]:
        relative = next((uri.removeprefix(base) for base in self._bases if uri.startswith(base)), None)
        path = (self._folder / unquote(relative)).resolve() if relative else None
        if not path or not path.is_relative_to(self._folder) or not path.is_file():
            raise NoSuchResource(uri)
        address = _FOLDER + quote(path.relative_to(self._folder).as_posix(), errors="replace")
        if address not in self._loaded:
            with path.open("rb") as file:
                self._adopt(address, parse(path.name, text_of(path.name, file, MAX_BYTES)))
        return self._loaded[address]

    def _adopt(self, uri: str, document: Any) -> Resource[Any]:
        pending = [(f"{uri}#", document)]
        while pending:
            place, node = pending.pop()
            if not isinstance(node, dict | list) or id(node) in self._places:
                continue
            self._places[id(node)] = place
            if isinstance(node, dict) and isinstance(node.get("$schema"), str):
                # The validator would change to that dialect's own class, which lacks the guards.
                del node["$schema"]
            for key, each in node.items() if isinstance(node, dict) else enumerate(node):
                if isinstance(each, dict | list):
                    step = quote(str(key).replace("~", "~0").replace("/", "~1"), errors="replace")
                    pending.append((f"{place}/{step}", each))
        self._loaded[uri] = self._specification.create_resource(document)
        return self._loaded[uri]
