"""Gets a cover profile out of a test that panics, which otherwise ends the binary before one is written.

The test's file is replaced for the compiler only, through `-overlay`. The copy registers a cleanup, which the testing
package runs even while the test or one of its subtests panics. The cleanup starts an empty test run, whose end writes
the profile and exits.
"""

import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path

STILL_FAILS = "sleuth: the test failed"

_HEADER = re.compile(rb"^func (Test\w*+)\((?:(\w++) ++)?\*(\w++\.|)T\) *+\{", re.MULTILINE)
_HOOKED = (
    b"func %(name)s(%(t)s *%(testing)sT) { %(t)s.Cleanup(func() { if %(t)s.Failed() { println(%(mark)s); "
    b"%(testing)sMain(func(_, _ string) (bool, error) { return false, nil }, nil, nil, nil) } });"
)


def hooked(source: bytes, functions: Collection[str]) -> bytes:
    """The source with the cleanup in each of these test functions. No line moves."""

    def hook(header: re.Match[bytes]) -> bytes:
        if header[1].decode() not in functions:
            return header[0]
        parameter = b"sleuthT" if header[2] in (None, b"_") else header[2]
        mark = json.dumps(STILL_FAILS).encode()
        return _HOOKED % {b"name": header[1], b"t": parameter, b"testing": header[3], b"mark": mark}

    return _HEADER.sub(hook, source)


def write_overlay(folder: Path, sources: Iterable[tuple[Path, bytes]], functions: Collection[str]) -> Path:
    replaced = {}
    for path, source in sources:
        if (changed := hooked(source, functions)) != source:
            (folder / path.name).write_bytes(changed)
            replaced[str(path)] = str(folder / path.name)
    overlay = folder / "overlay.json"
    overlay.write_text(json.dumps({"Replace": replaced}), encoding="utf-8")
    return overlay
