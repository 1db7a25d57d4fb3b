"""The user's command in a form that holds nothing of this machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    words: tuple[str, ...]
    """Paths in them are relative to `folder`."""
    interpreter: str | None
    """`python` or `node`, if the first word is that."""
    folder: str
    """Relative to the repository."""
    subject: str
    """What it runs, in a word or two."""
    source: str
    """The file that the fix changes."""
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: str | None = None
    fails_if: str | None = None
    passes_if: str | None = None
    expected: str | None = None
    expected_file: str | None = None
    """Relative to the repository, if the expected text is a file of it."""
    error: str | None = None
    """The type of the error that it used to end with."""
    succeeds: bool = False
    """It is known to exit with 0 under the fix."""
    seconds: int = 60

    @property
    def is_judged_by_status(self) -> bool:
        return self.fails_if is None and self.passes_if is None

    @property
    def checks_status(self) -> bool:
        """A command that cannot even start would not match --fails-if either."""
        return self.is_judged_by_status or self.succeeds

    @property
    def title(self) -> str:
        if self.expected is not None or self.passes_if is not None:
            return f"{self.subject} prints the expected output"
        if self.fails_if is not None:
            return f"{self.subject} does not print the wrong output"
        return f"{self.subject} runs without {self.error}" if self.error else f"{self.subject} succeeds"
