"""The repository's text as it may be shown: redacted, and inert."""

from sleuth.codebase.repository import Repository
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor


class Quoter:
    """Redacts whole files, since a secret's name or opening line may stand far from the lines that are shown."""

    def __init__(self, repository: Repository, redactor: Redactor) -> None:
        self._repository = repository
        self._redactor = redactor
        self._lines: dict[str, list[str]] = {}

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            lines = self._repository.lines(path)
            plain = (line if line.isprintable() else inert(line).replace("\n", " ") for line in lines)
            self._lines[path] = self._redactor.redact("\n".join(plain)).split("\n") if lines else []
        return self._lines[path]

    def text(self, text: str) -> str:
        """Anything else that came from the repository, such as a commit's subject or a hunk."""
        return self._redactor.redact(inert(text))
