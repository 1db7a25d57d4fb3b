"""What may leave the machine: text without secrets, and without the folders that name people and places."""

import os
import re
from pathlib import Path

from sleuth.codebase.kinds import language_of
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.phrasing import listed

_NAME = r"""[^\s/\\:;,'"`<>|*?(){}\[\]]"""
_START = r"(?:(?<![\w.\])}/\\*<~])|(?<=\.{3})|(?<=\\[nrt])|(?<=\s-[A-Z])|(?<=:/{2})(?=/))"
_TAIL = rf"(?>[/\\]++{_NAME}++)*+"
_PATH = re.compile(
    rf"""(?:(?<!\w)[A-Za-z]:|{_START}/?)[/\\]++Users[/\\]++(?>{_NAME}++(?>\ {_NAME}++){{1,3}}(?=[/\\])){_TAIL}
    | (?<![\w%])[A-Za-z]:(?:\\++|/(?!/))(?=[\w$.]{{2}})(?![nrt](?![\w.-]*+\\)){_NAME}++{_TAIL}
    | (?<![\w\\])\\{{2,4}}[A-Za-z][\w.-]{{2,}}+\\++[\w$]{{2,}}+{_TAIL}
    | {_START}(?:~[\w.-]*+(?!/\d)|(?:(?<=:/{{2}})/*)?(?P<top>/{_NAME}++))(?=/{_NAME}){_TAIL}""",
    re.VERBOSE,
)
_SYSTEM = frozenset(
    "/Applications /Library /System /Users /Volumes /__w /builds /etc /github /home /media /mnt /nix /opt /private "
    "/root /snap /srv /tmp /usr /var /workspace /workspaces".split()
)
_THE_SAME_EVERYWHERE = re.compile(r"/dev/\w+|(?:/usr)?/bin/(?:env|sh|bash)")
_INSTALLED = re.compile(r".*[/\\](?=(?:site-packages|dist-packages|node_modules)[/\\])")


class Veil:
    """A folder becomes a placeholder like a secret's, so that neither can be written back into code."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._folders: dict[str, int] = {}
        self._own: set[str] = set()
        self._files: dict[tuple[str, ...], list[str]] = {}
        self._quoted: dict[str, None] = {}
        self._know(os.path.expanduser("~"))  # noqa: PTH111 - Path's version raises for an unknown user

    def text(self, text: str) -> str:
        return self._without_folders(self._redactor.redact(inert(text)))

    def about(self, repository: Repository, text: str) -> str:
        """Paths in the repository become relative to it."""
        if self._know(root := str(repository.root)):
            text = re.sub(rf"(?:file://|{_START}){re.escape(root)}[/\\]++(?={_NAME})", "", text)
        return self.text(text)

    def lines(self, repository: Repository, path: str) -> list[str]:
        """A file as the model sees it, line for line."""
        self._know(str(repository.root))
        if (real := repository.lines(path)) not in self._files:
            self._files[real] = Quoter(repository, self._redactor).lines(path)
        lines = self._files[real]
        return self._without_folders(self._redactor.recall("\n".join(lines))).split("\n") if lines else []

    def count_as_quoted(self, path: str) -> None:
        self._quoted[path] = None

    def take_quoted(self) -> str:
        """The files that were quoted since the last call."""
        paths, self._quoted = list(self._quoted), {}
        return listed(paths, 12)

    def _know(self, folder: str) -> bool:
        is_folder = Path(folder).is_absolute() and len(Path(folder).parts) > 1
        self._own |= {folder.rstrip("/\\")} if is_folder else set()
        return is_folder

    def _without_folders(self, text: str) -> str:
        # These come first, since they may hold spaces, at which any other path is taken to end.
        for folder in sorted((each for each in self._own if each in text), key=len, reverse=True):
            start = "" if len(Path(folder).parts) > 2 else _START
            text = re.sub(rf"{start}{re.escape(folder)}(?![\w-]){_TAIL}", lambda found: self._hidden(found[0]), text)
        return _PATH.sub(lambda found: self._hidden(found[0]) if _is_on_a_disk(found) else found[0], text)

    def _hidden(self, path: str) -> str:
        """A file's own name stays, as does its place in an installed package."""
        parts = re.split(r"[/\\]+", path)
        is_a_file = len(parts) > 3 and "." in parts[-1].rstrip(".") and parts[-2] not in ("home", "Users")
        kept = parts[-1] if is_a_file and path not in self._own else ""
        kept = path[installed.end() :] if (installed := _INSTALLED.match(path)) else kept
        number = self._folders.setdefault(path.removesuffix(kept).rstrip("/\\"), len(self._folders) + 1)
        return f"[REDACTED-PATH-{number}]{'/' if kept else ''}{kept}"


def _is_on_a_disk(found: re.Match[str]) -> bool:
    """A route such as /api/users looks the same, and may be the very thing that is wrong."""
    top = found["top"]
    if top is None or _THE_SAME_EVERYWHERE.fullmatch(found[0]):
        return top is None
    is_code = found[0].count("/") > 2 and language_of(found[0]) is not None
    return top in _SYSTEM or is_code or os.path.isdir(top)  # noqa: PTH112 - Path's version raises for a long name
