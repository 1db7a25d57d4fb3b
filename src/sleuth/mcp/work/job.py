"""A request's arguments, as the workflows take them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sleuth.errors import SleuthError
from sleuth.mcp.arguments import PATHS, RECIPE
from sleuth.mcp.worker import Request
from sleuth.progress import Progress
from sleuth.render.view import View

if TYPE_CHECKING:
    from sleuth.codebase.repository import Repository
    from sleuth.trials.lab import Conditions
    from sleuth.trials.recipe import Recipe
    from sleuth.workflows.diagnoser import Options


@dataclass(frozen=True, slots=True)
class Shown:
    result: object
    report: str
    more: dict[str, Any] = field(default_factory=dict)
    """Fields beside the result's own."""


class Job:
    """Making one changes the current folder to the repository."""

    def __init__(self, request: Request, progress: Progress, say: Callable[[str], None]) -> None:
        self.root, self.mode, self.progress, self._say = Path(request.root), request.mode, progress, say
        self._given = request.given
        self.view = View(full="full" in self._given, every_suspect="top" in self._given)
        self._enter(self.root)

    def __contains__(self, name: str) -> bool:
        return name in self._given

    def get(self, name: str, default: Any = None) -> Any:
        """A list comes as a tuple, and a path as it is seen from the current folder."""
        value = self._given.get(name, default)
        convert = self._path if name in PATHS and name in self._given else lambda each: each
        return tuple(map(convert, value)) if isinstance(value, list) else convert(value)

    def those(self, names: str) -> dict[str, Any]:
        """The ones that were given."""
        return {name: self.get(name) for name in names.split() if name in self._given}

    def either(self, first: str, second: str, *, is_needed: bool = False) -> None:
        if first in self and second in self:
            raise SleuthError("bad-argument", f"`{first}` and `{second}` are both given.", "Give one of them.")
        if is_needed and first not in self and second not in self:
            raise SleuthError("bad-argument", f"It needs `{first}` or `{second}`.", "Give one of them.")

    @cached_property
    def repository(self) -> "Repository":
        from sleuth.codebase.repository import Repository

        return Repository(self.root)

    def options(self) -> "Options":
        from sleuth.workflows.diagnoser import Options

        return Options(**self.those("good severity top budget"))

    def conditions(self) -> "Conditions":
        from sleuth.trials.lab import Conditions

        return Conditions(**self.those("time_budget jobs"), progress=self.progress, say=self._say)

    def symptom(self) -> str | None:
        from sleuth.workflows.inputs import symptom_in

        self.either("symptom", "report")
        return symptom_in(self.get("report")) if "report" in self else self.get("symptom") or None

    def recipe(self) -> "Recipe":
        """Without `command` it is the case's, and the current folder becomes the one that it runs in."""
        from sleuth.workflows.optional_case import recipe_of

        if "command" not in self:
            if "case" not in self:
                raise SleuthError("bad-argument", "There is no command to run.", 'Give `command`, as in ["pytest"].')
            from sleuth.workflows.case.folder import Folder

            folder = Folder(self.get("case"), self.repository)
            self._enter(folder.recipe(folder.read(to_work_on=True))[1])
        return recipe_of(self.get("case"), self.root, self.those(RECIPE))

    def recipe_if_any(self) -> "Recipe | None":
        return self.recipe() if self.those(RECIPE) else None

    def _enter(self, folder: Path) -> None:
        try:
            os.chdir(folder)
        except OSError as error:
            raise SleuthError("bad-repo", f"The folder cannot be entered: {error.strerror}.", "Check it.") from None
        self._folder = folder
        os.environ["PWD"] = str(folder)

    def _path(self, name: str) -> str:
        """A worker has no standard input, so `-` is a file like any other."""
        return str(self.root / name) if self._folder != self.root else "./-" if name == "-" else name
