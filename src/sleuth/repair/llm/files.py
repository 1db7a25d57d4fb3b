"""Which files a model may see, and which it may change."""

import re

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository

_PRIVATE = re.compile(r"(?i)(?:^|[._-])(?:secrets?|credentials?)\.|\.env\b|^env\.(?:sh|bash|zsh)$|^local_settings\.")
# Code by its extension, but what it does is set up a build, a test runner or a deployment.
_CONFIGURATION = re.compile(
    r"(?i)(?:^|/)(?:ci|buildSrc)/|\.(?:gradle\.kts|gemspec|rake|ru|tf)$"
    r"|(?:^|/)(?:(?:setup|noxfile|toxfile|fabfile|dodo|conanfile|sitecustomize|usercustomize)\.py|build\.rs"
    r"|(?:gulpfile|gruntfile|setupTests|(?:test|global)[.-]?(?:setup|teardown))\.\w+"
    r"|(?:jest|vitest|mocha|karma)\.[\w.-]+)$"
    r"|\.(?:config|conf)(?:\.\w+)?\.[cm]?[jt]s$"
)
_KINDS = {
    FileKind.TEST: "is a test",
    FileKind.EXAMPLE: "is an example",
    FileKind.DOCS: "is documentation",
    FileKind.CONFIG: "is configuration",
    FileKind.VENDORED: "is vendored",
    FileKind.GENERATED: "is generated",
    FileKind.OTHER: "is not source code",
}


def can_be_quoted(path: str, repository: Repository) -> bool:
    """Only code. Settings and data hold secrets under any name, which no redaction can be sure to find."""
    name = path.rpartition("/")[2]
    is_code = kind_of(name) in (FileKind.SOURCE, FileKind.TEST) and not name.endswith(".tf")
    return is_code and not _PRIVATE.search(name) and not _out_of_reach(path, repository)


def why_not_editable(path: str, repository: Repository) -> str | None:
    """A clause that follows the file's name."""
    from sleuth.codebase.index.extraction import is_generated

    if reason := _out_of_reach(path, repository) or _KINDS.get(kind_of(path)):
        return reason
    if _CONFIGURATION.search(path) or not can_be_quoted(path, repository):
        return _KINDS[FileKind.CONFIG]
    folders = (repository.root / path).parents[: path.count("/")]
    if any((folder / ".git").exists() for folder in folders):
        return "belongs to another repository"
    if not (text := repository.text(path)):
        return "is empty, binary or too large"
    return _KINDS[FileKind.GENERATED] if is_generated(text.encode(errors="replace")) else None


def _out_of_reach(path: str, repository: Repository) -> str | None:
    parts = path.split("/")
    if not parts[0] or ".." in parts or re.match(r"[A-Za-z]:|~|\[REDACTED", path):
        return "is not a path within the repository"
    if any(part.startswith(".") for part in parts):
        return "is hidden, or in a hidden folder"
    if not repository.has(path):
        return "is not a file of the repository"
    if any(repository.root.joinpath(*parts[: depth + 1]).is_symlink() for depth in range(len(parts))):
        return "is a link, or lies behind one"
    return None
