"""No pattern that reads input takes more than linear time on lines that are made to slow it down."""

import importlib
import pkgutil
import re
import time
from pathlib import Path

import pytest
from support import patterns_in, read_text

import sleuth.failure
import sleuth.reading

SIZE = 2_000
GROWTH = 6
NOTICEABLE_SECONDS = 0.002
FILLS = [
    " ",
    "a",
    "A",
    "1",
    ".",
    "a.",
    "a ",
    "/a",
    "a:",
    ":1",
    "-",
    "_",
    "=",
    "(",
    "[",
    "\\",
    '"',
    "'",
    "\n",
    "a@",
    "a=",
]
MODULES = [
    module.name
    for package in (sleuth.failure, sleuth.reading)
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
]


def scans(name, source):
    """Whether the module ever runs the pattern from every position, and not just from one."""
    callers = name if re.search(rf"\b{name}\.\w", source) else "pattern"
    return bool(re.search(rf"\b{callers}\.(?:search|finditer|findall|subn?|split)\b", source))


def hostile_lines(pattern):
    """Pairs of a start and a piece to repeat: plain fills, and the pattern's own text, which gets further in."""
    text = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode("latin-1")
    text = re.sub(r"\\[a-zA-Z]|\(\?P?(?:<\w+>|<?[:=!])|\{[\d,]+\}|(?<!\\)\[(?:\\.|[^\]])+\]", "|", text)
    literals = [re.sub(r"\\(.)", r"\1", each) for each in re.findall(r"(?:\\.|[^|()*+?^$.\\]){2,}", text)][:3]
    starts = ["", *literals[:1]]
    fills = FILLS if pattern.flags & (re.MULTILINE | re.DOTALL) else [fill for fill in FILLS if fill != "\n"]
    return [(start, piece) for start in starts for piece in (*fills, *literals, *(f"{each}a " for each in literals))]


def seconds(run, start, piece, size, tries=1):
    line = start + piece * (size // len(piece)) + "\0!"
    best = float("inf")
    for _ in range(tries):
        before = time.process_time()
        run(line)
        best = min(best, time.process_time() - before)
    return best


def is_superlinear(run, start, piece):
    """Quadratic time grows by the square of GROWTH. Processor time and the best of three keep other load out."""
    if seconds(run, start, piece, SIZE) < NOTICEABLE_SECONDS:
        return False
    small, large = (seconds(run, start, piece, size, tries=3) for size in (SIZE, GROWTH * SIZE))
    return large > max(small, NOTICEABLE_SECONDS) * GROWTH * 3


def runner(pattern, scanning):
    method = pattern.findall if scanning else pattern.match
    return method if isinstance(pattern.pattern, str) else lambda line: method(line.encode())


def test_check_catches_a_quadratic_pattern():
    pattern = re.compile(r"a[ab]*+=x")
    assert any(is_superlinear(runner(pattern, scanning=True), *line) for line in hostile_lines(pattern))


@pytest.mark.parametrize("name", MODULES)
def test_patterns_take_linear_time(name):
    module = importlib.import_module(name)
    source = Path(module.__file__).read_text(encoding="utf-8")
    slow = {
        f"{constant}: {line!r}"
        for constant, value in vars(module).items()
        if constant.isupper()
        for pattern in patterns_in(value)
        if (
            line := next(
                (
                    each
                    for each in hostile_lines(pattern)
                    if is_superlinear(runner(pattern, scans(constant, source)), *each)
                ),
                None,
            )
        )
    }
    assert not slow


@pytest.mark.parametrize(
    "piece",
    [
        "password=",
        'token="',
        "a@a.",
        "://a:",
        "eyJ",
        "cookie: a=",
        "curl ",
        "\x1b]",
        "\\n at a",
        '{"a":',
        "> ",
        "at a (",
        "\r",
    ],
    ids=ascii,
)
def test_reading_one_hostile_line_takes_linear_time(piece, tmp_path):
    def run(line):
        read_text(line, tmp_path)

    small, large = (seconds(run, "x ", piece, size, tries=2) for size in (8_000, GROWTH * 8_000))
    assert large < max(small, 0.01) * GROWTH * 4
