"""A project as its host sees it: a host knows a file by its path from the top of the checkout."""

from dataclasses import dataclass
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.codebase.root import is_checkout


@dataclass(frozen=True, slots=True)
class Checkout:
    repository: Repository
    folder: str
    """The project's folder within the checkout. Empty where the project is all of it."""

    @classmethod
    def around(cls, repository: Repository, workspace: str | None) -> "Checkout":
        """`workspace` is the folder in which CI put its checkouts, if this is CI."""
        root = repository.root
        above = [root, *root.parents]
        limit = Path(workspace).resolve() if workspace else None
        if limit is not None and limit in above:
            # The outermost, since a submodule's paths would name other files in the repository that is being built.
            tops, otherwise = above[above.index(limit) :: -1], limit
        else:
            tops, otherwise = above, root
        top = next((each for each in tops if is_checkout(each)), otherwise)
        return cls(repository, "/".join(root.relative_to(top).parts))

    def path_of(self, path: str) -> str:
        return f"{self.folder}/{path}" if self.folder else path
