"""Takes probes out: the calls, then the imports and helpers that nothing needs."""

import posixpath
import re
from dataclasses import dataclass, field

from sleuth.codebase.git import git
from sleuth.codebase.nodes import first_line
from sleuth.codebase.repository import Repository
from sleuth.codebase.saving import replace_all
from sleuth.codebase.source import family_of, parsed
from sleuth.probes.written.cutting import without
from sleuth.probes.written.helper import is_helper
from sleuth.probes.written.imports import Import
from sleuth.probes.written.inventory import by_text, calls_among, files_with_diag, index_of
from sleuth.probes.written.model import Call, HelperFile, Problem, Removal
from sleuth.probes.written.owners import Owners
from sleuth.probes.written.places import ALONE
from sleuth.probes.written.scan import Scan, Site, scan
from sleuth.probes.written.tokens import digest, essence

_PAGES = (".html", ".vue", ".svelte", ".astro", ".json")


@dataclass(slots=True)
class _File:
    content: bytes
    found: Scan
    probes: list[Site]
    helper: str | None
    going: list[Site] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)

    @property
    def staying(self) -> list[Site]:
        going = {each.node.id for each in self.going}
        return [each for each in self.probes if each.node.id not in going]

    def result(self) -> bytes:
        return without(self.found.source, [*(each.node for each in self.going), *(each.node for each in self.imports)])


def remove(repository: Repository) -> Removal:
    """The result quotes source, and is not yet redacted."""
    owners = Owners(repository)
    files: dict[str, _File] = {}
    problems: list[Problem] = []
    for path, content in files_with_diag(repository):
        found = scan(path, content)
        if found and not is_helper(path, content):
            files[path] = _planned(repository, _File(content, found, owners.probes(found), owners.of(found).helper))
        if found is None or found.source.root.has_error:
            seen = {each.call.line for each in found.sites} if found else set()
            unread = (each for each in by_text(path, content) if each.line not in seen)
            problems += [Problem(path=path, line=each.line, reason="Sleuth cannot parse this code") for each in unread]
    needed = {file.found.source.family for file in files.values() if file.staying}
    needed |= {family_of(each.path) or "javascript" for each in problems}
    for file in files.values():
        if file.found.source.family in needed:
            file.imports = [each for each in file.imports if each.is_local]
        problems += _left_in(file)
    edits = {path: (file.content, file.result()) for path, file in files.items() if file.going or file.imports}
    replace_all(repository.root, edits)
    helpers = tuple(_settled(repository, owners, files, problems))
    repository.forget()
    return Removal(
        ok=not problems,
        removed=tuple(each.call for file in files.values() for each in file.going),
        imports=sum(len(file.imports) for file in files.values()),
        kept=tuple(each.call for file in files.values() for each in file.probes if each.call.is_neutral),
        helpers=helpers,
        problems=tuple(problems),
        staged=staged_probes(repository),
    )


def staged_probes(repository: Repository) -> tuple[Call, ...]:
    calls = calls_among(index_of(repository).contents.items(), Owners(repository))
    return tuple(each for each in calls if not each.is_neutral)


def _planned(repository: Repository, file: _File) -> _File:
    unwanted = [each for each in file.probes if not each.call.is_neutral]
    _choose(file, [each for each in unwanted if each.is_statement])
    if not all(each.can_go for each in file.going) or not _is_sound(file):
        # A misplaced probe has changed the code around it. Only the commit can show that its removal mends that.
        path = file.found.source.path
        committed = git(repository.root, "cat-file", "blob", f"HEAD:./{path}")
        if committed is None or essence(path, committed) != essence(path, file.result()):
            _choose(file, [each for each in unwanted if each.can_go])
            if not _is_sound(file):
                _choose_singly(file)
    return file


def _choose(file: _File, going: list[Site]) -> None:
    file.going = going
    is_unused = (file.helper or going) and not file.staying and not file.found.is_passed_on
    # Any other call, such as one with a variable for a tag, needs the import too.
    is_unused = is_unused and len(going) == sum(not each.is_shadowed for each in file.found.sites)
    file.imports = list(file.found.imports) if is_unused else []


def _choose_singly(file: _File) -> None:
    candidates, file.going, file.imports = file.going, [], []
    for site in candidates:
        file.going.append(site)
        if not _is_sound(file):
            file.going.pop()


def _is_sound(file: _File) -> bool:
    """The new text must parse to the old tree, less what goes."""
    going = {*(each.node.id for each in file.going), *(each.node.id for each in file.imports)}
    if not going:
        return True
    source = file.found.source
    result = parsed(source.path, file.result())
    empties_a_block = any(file.found.bad_imports.get(each.node.id) == ALONE for each in file.imports)
    return result is not None and not empties_a_block and digest(result, ()) == digest(source, going)


def _left_in(file: _File) -> list[Problem]:
    source = file.found.source
    after = scan(source.path, file.result()) if file.staying else None
    # Lines are given as they will be, once the other probes are gone.
    going = {each.node.id for each in file.going}
    now = zip(
        (each for each in file.found.sites if each.node.id not in going), after.sites if after else (), strict=False
    )
    lines = {site.node.id: later.call.line for site, later in now}
    reason = "without it, the code around it would parse differently"
    return [
        Problem(
            path=source.path,
            line=lines.get(each.node.id, first_line(each.node)),
            reason=reason if each.can_go else each.problem or reason,
            added=tuple(source.of(each.node).splitlines()),
        )
        for each in file.staying
        if not each.call.is_neutral
    ]


def _settled(repository: Repository, owners: Owners, files: dict[str, _File], left: list[Problem]) -> list[HelperFile]:
    named = {path for paths in owners.named.values() for path in paths}
    found = []
    for path in sorted(named | {file.helper for file in files.values() if file.helper}):
        content = repository.read_bytes(path) or b""
        if b"SLEUTH_SINK" not in content and not is_helper(path, content):
            continue
        reason = _why_it_stays(repository, path, content, files, left)
        if reason is None:
            try:
                (repository.root / path).unlink()
            except OSError as error:
                reason = f"it cannot be deleted: {error.strerror}"
        found.append(HelperFile(path=path, deleted=reason is None, reason=reason or "nothing uses it now"))
    return found


def _why_it_stays(
    repository: Repository, path: str, content: bytes, files: dict[str, _File], left: list[Problem]
) -> str | None:
    if not is_helper(path, content):
        return "it is edited, or your own"
    if git(repository.root, "cat-file", "-e", f"HEAD:./{path}") is not None:
        return "it is committed"
    for user, file in files.items():
        is_used = file.staying or len(file.imports) < len(file.found.imports)
        if file.helper == path and is_used:
            return f"{user} still uses it"
    if unread := [each.path for each in left if each.path not in files]:
        return f"{unread[0]} may still use it"
    naming = _mention_of(repository, path)
    return f"{naming} still names it" if naming else None


def _mention_of(repository: Repository, helper: str) -> str | None:
    """A file that loads the helper in a way that is no probe's import, such as a script tag."""
    name = posixpath.basename(helper)
    stem, family = name.partition(".")[0], family_of(helper)
    if family == "go":
        return None
    forms = (
        rf"(?m)^[ \t]*(?:(?:import|from) [\w.]*\b|from \.+ import ){stem}\b"
        if family == "python"
        else rf"""/{stem}(?:\.c?js)?["']|["']{name}"""
    )
    for path in repository.files:
        if family_of(path) == family or (family == "javascript" and path.endswith(_PAGES)):
            content = repository.read_bytes(path) or b""
            if stem.encode() in content and not is_helper(path, content) and re.search(forms.encode(), content):
                return path
    return None
