"""What the readers of Python, Ruby, PHP and the shells have in common."""

import re
import time

import pytest
from support import SAMPLES, failures_in

from sleuth.reading.formats import FORMATS

OWN = [each for each in FORMATS if re.search(r"\.formats\.(python|ruby|php|shell)\.", each.module)]
SAMPLE_TEXTS = [path.read_text(encoding="utf-8", errors="replace") for path in sorted(SAMPLES.glob("*/failure.txt"))]


def seconds(format_, lines):
    start = time.process_time()
    for _ in format_.read(lines):
        pass
    return time.process_time() - start


def lines_read_by(format_):
    """One line of each shape, from every sample in which the format finds a failure."""
    shapes = {}
    for text in SAMPLE_TEXTS:
        lines = text.split("\n")
        if any(cue in text for cue in format_.cues) and any(claim.failure for claim in format_.read(lines)):
            shapes |= {re.sub(r"[\w/.\\ ]+", "a", line)[:4] + line.strip()[:2]: line for line in lines}
    return list(shapes.values())


@pytest.mark.parametrize("format_", OWN, ids=lambda each: each.name)
def test_long_lines_take_no_more_than_their_share(format_):
    fillers = (" ", "a", "a ", "1", ":1", " in a", "a.", "A::", "A\\", "(", "[a] ", "#1 ", "_", "a#test_", "1. a")
    openings = (
        "",
        "E   ",
        "FAILED ",
        "File ",
        "1) A::b ",
        "Fatal error: Uncaught A: ",
        "│ ",
        "a.sh: line 1: ",
        "test_",
    )
    lines = [(opening + filler * 4000)[:4000] for opening in openings for filler in fillers]
    assert seconds(format_, lines) < 1.5


@pytest.mark.parametrize("format_", OWN, ids=lambda each: each.name)
def test_a_line_repeated_takes_linear_time(format_):
    for line in lines_read_by(format_)[:25]:
        assert seconds(format_, [line] * 1000) < 0.5, line


@pytest.mark.parametrize(
    "text",
    [
        "We get a KeyError: 'vip' now and then, and once a NoMethodError (in staging).",
        "A Traceback (most recent call last) would help. See cart.py in discount\nfor the lookup.",
        "ERROR: test database is unreachable\nretrying",
        "lib/cart.rb:12:5: C: Style/StringLiterals: Prefer single quotes\nlib/cart.rb:14: warning: unused variable",
        "scripts/deploy.sh:4:  rsync -a build/ release/\nscripts/deploy.sh:9: echo done",
        "/etc/ssh/ssh_config: line 5: Bad configuration option: usekeychain",
        "yaml: line 3: mapping values are not allowed in this context",
        "PHP Deprecated:  Creation of dynamic property Cart::$x is deprecated in /srv/app/src/Cart.php on line 9",
        "It ends in a Fatal error: nothing more is shown.",
        "make: *** Waiting for unfinished jobs....",
        "bash: warning: setlocale: LC_ALL: cannot change locale (en_US.UTF-8)",
        "Completed 200 OK in 12ms (Views: 3.1ms)\n  ↳ app/models/cart.rb:4:in `total'\nUser Load (0.3ms)  SELECT 1",
        'Stack (most recent call last):\n  File "/srv/app/cart.py", line 3, in total\n    info("x")\nINFO:root:done',
    ],
)
def test_prose_warnings_and_other_tools_give_no_failure(text):
    assert failures_in(text) == []


@pytest.mark.parametrize("name", ["pytest-7-all-outcomes", "pytest-short", "ruby-rspec", "php-shown-and-logged"])
def test_cutting_off_either_end_never_adds_a_failure(name):
    lines = (SAMPLES / name / "failure.txt").read_text(encoding="utf-8").split("\n")
    whole = len(failures_in("\n".join(lines)))
    for cut in range(1, len(lines), 1 + len(lines) // 40):
        assert len(failures_in("\n".join(lines[cut:]))) <= whole, cut
        assert len(failures_in("\n".join(lines[:cut]))) <= whole, cut
