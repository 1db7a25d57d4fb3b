"""The files that define `diag`."""

import re
from functools import cache
from pathlib import Path

from sleuth.codebase.kinds import language_of
from sleuth.codebase.repository import decode_source

FILES = {"python": "diag.py", "node": "diag.cjs", "browser": "diag.js", "go": "diag.go"}
GO_PACKAGE = re.compile(r"^package (\w+)", re.MULTILINE)

_NAME = re.compile(r"(?:\w*_|[\w-]*-)?diag(?:_test)?", re.IGNORECASE)


def helper_text(language: str, package: str = "main") -> str:
    return GO_PACKAGE.sub(f"package {package}", _template(language), count=1)


def is_helper(path: str, content: bytes) -> bool:
    """Whether `probes helper` printed this file, whatever its line ends and Go package."""
    if len(content) > 50_000 or language_of(path) not in ("python", "javascript", "go"):
        return False
    text = GO_PACKAGE.sub("package main", decode_source(content), count=1).rstrip()
    return any(
        text == _template(each).rstrip() for each, name in FILES.items() if language_of(name) == language_of(path)
    )


def is_helper_name(stem: str) -> bool:
    """`diag`, or a name that ends so, for a project that has a `diag` of its own."""
    return bool(_NAME.fullmatch(stem))


@cache
def _template(language: str) -> str:
    return (Path(__file__).with_name("helpers") / f"{FILES[language]}.txt").read_text("utf-8")
