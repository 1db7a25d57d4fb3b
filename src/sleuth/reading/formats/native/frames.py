"""What the native tools' stacks have in common: function names, and the language that their files suggest."""

import re
from collections.abc import Iterable

from sleuth.failure.model import Frame

SOURCE_SUFFIX = r"\.(?:[cChH]|cc|cpp|cxx|c\+\+|cppm|ixx|hh|hpp|hxx|h\+\+|inl|inc|ipp|tcc|tpp|def|cuh?|mm?|ino)"
_LANGUAGES = {"c": "c", "rs": "rust", "go": "go"} | dict.fromkeys(
    ("C", "cc", "cpp", "cxx", "c++", "cppm", "ixx", "hh", "hpp", "hxx", "ipp", "tcc", "tpp", "cu", "mm", "ino"), "cpp"
)
_SYSTEM = re.compile(
    r"sanitizer|compiler-rt/|sysdeps/|^(?>\.{1,2}/)++(?:nptl|stdlib|assert|csu|malloc|libio)/|vg_replace"
)
_NOISE = re.compile(
    r"\(anonymous namespace\)::|\{anonymous\}::|\[abi:\w++\]| \[with .*|::(?:\{lambda|<lambda|\$_\d|'lambda).*"
)
_OPERATOR = re.compile(r"\boperator ?(?:\(\)|[^\w\s(]{1,3}+| new| delete)")
_MAX_NAME_CHARS = 1_500


def frame(file: str | None, line: str | None, function: str | None = None, column: str | None = None) -> Frame:
    """A frame from the texts that a pattern matched."""
    return Frame(file=file, line=int(line or 0) or None, column=int(column or 0) or None, function=plain_name(function))


def plain_name(signature: str | None) -> str | None:
    """The qualified name, without return type, template arguments or parameters. A lambda has its function's."""
    text = _NOISE.sub("", (signature or "")[:_MAX_NAME_CHARS])
    kept: list[str] = []
    depth = 0
    for index, character in enumerate(text):
        if not depth and character == "o" and (operator := _OPERATOR.match(text, index)):
            return "".join(kept).rpartition(" ")[2] + operator[0]
        if character == "(" and not depth:
            break
        depth += (character == "<") - (character == ">")
        if not depth and character != ">":
            kept.append(character)
    name = "".join(kept).strip().rpartition(" ")[2].lstrip("*&")
    if name.endswith("_Test::TestBody"):
        # A googletest macro made up the class, so its name is nowhere in the source.
        return "TestBody"
    return name if name.strip("?") else None


def language_of(frames: Iterable[Frame], default: str = "c") -> str:
    """Goes by the first file that is the program's own. The C library and the sanitizers are under every program."""
    for each in frames:
        if each.file and not _SYSTEM.search(each.file) and (language := _LANGUAGES.get(each.file.rpartition(".")[2])):
            return language
        if "::" in (each.function or "") and not (each.function or "").startswith("__"):
            default = "cpp"
    return default
