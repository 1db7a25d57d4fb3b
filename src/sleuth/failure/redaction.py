"""The one way to take secrets out of text."""

import re

PLACEHOLDER = re.compile(r"\[REDACTED-[A-Z]+-\d+\]")

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z0-9-]{1,63}\.[A-Za-z]{2,24}\b")


class Redactor:
    """Replaces secrets by placeholders such as `[REDACTED-EMAIL-1]`. One value always gets the same one."""

    def __init__(self) -> None:
        self._placeholders: dict[str, str] = {}

    def redact(self, text: str) -> str:
        """`text` without its secrets, and with as many lines as before."""
        return _EMAIL.sub(self._replace, text)

    @property
    def counts(self) -> dict[str, int]:
        """How many distinct values of each kind were replaced."""
        return {"email": len(self._placeholders)} if self._placeholders else {}

    def _replace(self, match: re.Match[str]) -> str:
        return self._placeholders.setdefault(match.group(), f"[REDACTED-EMAIL-{len(self._placeholders) + 1}]")
