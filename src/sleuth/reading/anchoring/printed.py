"""What a printed path says by itself: its parts, and whether it lies in a runtime or an installed package."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote

_UNDECODED = re.compile(r"(?>\\udc[89a-f][0-9a-f])++")
_SCHEME = re.compile(r"([a-z][a-z+-]{1,24}):/{1,2}+([^/]*+)", re.IGNORECASE)
_DRIVE = re.compile(r"^/?[A-Za-z]:(?=/)")
_BUNDLER_LAYER = re.compile(r"/?\([\w-]++\)/(?=\.)")
_NOT_A_FILE = re.compile(r"<|\[eval|(?:node|ext|bun|data|blob|chrome-extension|moz-extension):|native$")
_RUNTIME = re.compile(
    r"/lib(?:64)?/(?:python|pypy)\d[\d.]{0,8}t?/"
    r"|/(?:python[\w.-]{0,60}|(?:ana|mini)conda\d?|miniforge\d?|envs/[^/]{1,60}|python/[\d.]{1,12}/\w{1,8})/lib/"
    r"|/rustc/[0-9a-f]{7,40}/|/rustlib/src/|/lib/ruby/|/lib/gcc/|/include/c\+\+/|/libsanitizer/|/compiler-rt/"
    r"|^/usr/(?:local/)?(?:include|go|lib/go[\w.-]{0,12}|share/(?:php|nodejs|rubygems-integration))/",
    re.IGNORECASE,
)
_VERSION = r"-\d[\w.+-]{0,60}"
_INSTALLED = {
    "python": re.compile(r"/(?:site|dist)-packages/(?:[^/]{1,120}\.egg/)?(?P<name>)"),
    "npm": re.compile(r"(?<=/)node_modules/(?P<name>(?:@[^/]{1,120}/)?[^/]{1,120})/"),
    "gem": re.compile(rf"/gems/(?P<name>[A-Za-z][\w-]{{0,80}}?){_VERSION}/"),
    "crate": re.compile(rf"/(?:registry/src/[^/]{{1,120}}|git/checkouts)/(?P<name>[\w-]{{1,80}}?){_VERSION}/"),
    "go": re.compile(r"(?:/pkg/mod/|^/)(?P<name>[^@]{1,200})@v\d[^/]{0,80}/"),
}


@dataclass(frozen=True, slots=True)
class Installed:
    """A file of an installed package. Python's have no name apart from their path."""

    ecosystem: str
    name: str
    inside: str


@dataclass(frozen=True, slots=True)
class Printed:
    path: str
    """With `/`, and without scheme, host, drive or query."""
    absolute: bool
    runtime: bool
    """It belongs to a language's standard library or to the system."""
    installed: Installed | None

    @property
    def parts(self) -> list[str]:
        return [part for part in self.path.split("/") if part not in ("", ".", "..")]


def parse_printed(file: str) -> Printed | None:
    """None for what is no file at all, such as `<stdin>` or `node:fs`."""
    file = _UNDECODED.sub(_decoded, file)
    path = file.strip().replace("\\", "/")
    if not path or "\0" in path or _NOT_A_FILE.match(path):
        return None
    path = posixpath.normpath(_DRIVE.sub("", _without_scheme(path).removeprefix("~").removeprefix("//?")))
    if path in (".", "..", "/", "//") or path.endswith("/.."):
        return None
    rooted = "/" + path.lstrip("/")
    installed = _installed(rooted)
    return Printed(path, path.startswith("/"), not installed and bool(_RUNTIME.search(rooted)), installed)


def _decoded(run: re.Match[str]) -> str:
    """In an ASCII locale, Python prints each other byte of a file's name as an escape."""
    return bytes.fromhex(run[0].replace("\\udc", "")).decode(errors="surrogateescape")


def _without_scheme(path: str) -> str:
    scheme = _SCHEME.match(path)
    if not scheme:
        return path
    rest = unquote(re.split(r"[?#]", path[scheme.end() :], maxsplit=1)[0]).replace("\0", "")
    if scheme[1].lower() == "file":
        return rest if "://" in scheme[0] and not _DRIVE.match(scheme[2] + "/") else f"/{scheme[2]}{rest}"
    if rest.startswith("/@fs/"):
        return rest.removeprefix("/@fs")
    # A server's or a bundler's paths start from the package that it serves.
    return _BUNDLER_LAYER.sub("", rest, count=1).lstrip("/")


def _installed(path: str) -> Installed | None:
    for ecosystem, pattern in _INSTALLED.items():
        if matches := list(pattern.finditer(path)):
            match = matches[-1]
            return Installed(ecosystem, match["name"], path[match.end() :])
    return None


def shared_tail(first: list[str], second: list[str]) -> int:
    """How many last parts two paths have in common."""
    count = 0
    for one, other in zip(reversed(first), reversed(second), strict=False):
        if one != other:
            break
        count += 1
    return count
