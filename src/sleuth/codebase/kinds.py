"""What a file is for, and its language, judged by its path alone."""

import re
from enum import StrEnum
from functools import lru_cache


class FileKind(StrEnum):
    SOURCE = "source"
    TEST = "test"
    """Tests, and the helpers, fixtures and data beside them."""
    EXAMPLE = "example"
    """Examples, demos and benchmarks: code that uses the product."""
    DOCS = "docs"
    CONFIG = "config"
    VENDORED = "vendored"
    GENERATED = "generated"
    OTHER = "other"
    """Data, media and whatever else is not recognized."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


JAVASCRIPT_LANGUAGES = ("javascript", "typescript")

_EXTENSIONS = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts tsx mts cts",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "c": "c",
    "cpp": "h cc cpp cxx c++ hh hpp hxx inl ipp tpp cu cuh",
    "csharp": "cs",
    "ruby": "rb rake gemspec ru",
    "php": "php phtml",
    "shell": "sh bash zsh",
}
_LANGUAGES = {extension: language for language, listed in _EXTENSIONS.items() for extension in listed.split()}
_OTHER_SOURCE = _words(
    "astro bat clj cljs cmd coffee cshtml css dart ejs elm erb erl ex exs f90 fs groovy haml hbs hs htm html j2 jinja "
    "jinja2 jl jq l less lua m ml mm nim pl pm proto ps1 pxd pxi pyx r razor sass scala scss sql svelte swift tcl tf "
    "tmpl tpl twig vb vue y zig"
)
_DOCS = _words("adoc markdown md mdx rdoc rst txt")
_CONFIG = _words("cfg cmake conf csproj gradle ini json jsonc mk mod properties props toml xml yaml yml")
_CONFIG_NAMES = _words("cmakelists.txt containerfile dockerfile gemfile justfile makefile procfile rakefile")

_FOREIGN = (FileKind.VENDORED, FileKind.GENERATED)
_VENDORED_FOLDERS = _words(
    "3rdparty _vendor _vendored bower_components cextern dist-packages extern node_modules site-packages third-party "
    "third_party thirdparty vendor vendored .venv .yarn"
)
_GENERATED_FOLDERS = _words("__generated__ __pycache__ __snapshots__ .next .nuxt .sleuth .tox htmlcov")
_BUILD_FOLDERS = _words("_build dist")
_TEST_FOLDERS = _words(
    "__fixtures__ __mocks__ __tests__ androidtest cypress e2e integration-tests integration_tests spec specs test "
    "test-data test_data testdata testfixtures tests testutil testutils unittests"
)
_EXAMPLE_FOLDERS = _words(
    "asv_bench bench benches benchmark benchmarks demo demos example examples galleries sample samples tutorials"
)
_DOCS_FOLDERS = _words("doc docs documentation")
_JVM_ROOT = re.compile(r"(?:^|/)src/main/")

_GENERATED_NAME = re.compile(
    r"(?:[.-]min\.(?:js|mjs|css)|\.bundle\.js|\.map|\.snap|\.lock|-lock\.(?:json|yaml)|\.pb\.(?:go|cc|h)|\.pb\.gw\.go"
    r"|_pb2(?:_grpc)?\.pyi?|[._]generated\.\w{1,4}|\.(?:g|designer)\.cs|^go\.sum|^npm-shrinkwrap\.json)$"
)
_TEST_NAME = re.compile(
    r"^(?:test_.*\.(?:py|rb|c|cc|cpp|sh)|conftest\.py|tests?\.(?:py|rs|js|mjs|ts))$"
    r"|[._-](?:test|tests|spec|unittest|cy|test-d)\.\w{1,4}$"
    r"|[a-z0-9](?:Tests?|IT)\.(?:java|kt|cs|php|scala|groovy|swift)$"
)


def language_of(path: str) -> str | None:
    """The language as failures name it ("python", "cpp", "csharp" …), or None for any other file."""
    return _LANGUAGES.get(_extension(path.rpartition("/")[2]))


def kind_of(path: str) -> FileKind:
    """The kind of the file at `path`, which is relative to the repository, with `/`."""
    folder, _, name = path.rpartition("/")
    place = _kind_of_folder(folder)
    if place in _FOREIGN:
        return place
    if _is_generated_name(name):
        return FileKind.GENERATED
    kind = _kind_of_name(name)
    if place is FileKind.TEST or (kind is FileKind.SOURCE and _TEST_NAME.search(name)):
        return FileKind.TEST
    if place and kind in (FileKind.SOURCE, FileKind.CONFIG):
        return FileKind.EXAMPLE if language_of(name) else FileKind.DOCS
    return kind


def is_text_format(path: str) -> bool:
    """Whether the name alone says that this is code, documentation or configuration."""
    return _kind_of_name(path.rpartition("/")[2]) is not FileKind.OTHER


def is_foreign(path: str) -> bool:
    """Whether it is vendored or generated. Quicker than `kind_of`, for a pass over every file."""
    folder, _, name = path.rpartition("/")
    return _kind_of_folder(folder) in _FOREIGN or _is_generated_name(name)


def is_data_format(path: str) -> bool:
    """Whether it is JSON, XML, YAML or another format that holds settings when small and data when large."""
    return _extension(path.rpartition("/")[2]) in _CONFIG


def module_name(path: str) -> str:
    """The name by which other files import this one: its own without the extension, or its folder's."""
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0] or name
    return folder.rpartition("/")[2] or stem if stem in ("__init__", "index", "mod") else stem


def _extension(name: str) -> str:
    return name.rpartition(".")[2].lower() if "." in name else ""


@lru_cache(maxsize=4096)
def _is_generated_name(name: str) -> bool:
    return bool(_GENERATED_NAME.search(name.lower()))


@lru_cache(maxsize=4096)
def _kind_of_name(name: str) -> FileKind:
    extension, lowered = _extension(name), name.lower()
    if extension in _LANGUAGES or extension in _OTHER_SOURCE:
        return FileKind.SOURCE
    if extension in _CONFIG or lowered in _CONFIG_NAMES or lowered.startswith(("requirements", "dockerfile.")):
        return FileKind.CONFIG
    return FileKind.DOCS if extension in _DOCS else FileKind.OTHER


@lru_cache(maxsize=4096)
def _kind_of_folder(folder: str) -> FileKind | None:
    # Below a JVM source root, folders spell a package, and com/example/demo is no example.
    parts = _JVM_ROOT.split(folder.lower() + "/")[0].split("/")
    if not _VENDORED_FOLDERS.isdisjoint(parts):
        return FileKind.VENDORED
    if not _GENERATED_FOLDERS.isdisjoint(parts) or not _BUILD_FOLDERS.isdisjoint(_outside_sources(parts)):
        return FileKind.GENERATED
    if not _TEST_FOLDERS.isdisjoint(parts) or any(part.endswith((".tests", ".test", "-tests")) for part in parts):
        return FileKind.TEST
    outer = _outside_sources(parts)
    if not _EXAMPLE_FOLDERS.isdisjoint(outer):
        return FileKind.EXAMPLE
    return None if _DOCS_FOLDERS.isdisjoint(outer) else FileKind.DOCS


def _outside_sources(parts: list[str]) -> list[str]:
    """The folders above the first that holds a product's sources. Inside, `docs` or `sample` is a module's name."""
    roots = ("src", "lib", "app", "pkg", "internal", "com", "org")
    return parts[: next((depth for depth, part in enumerate(parts) if part in roots), len(parts))]
