"""The languages that can be probed, and what the rest needs to know of each."""

import re
from enum import StrEnum


class Runtime(StrEnum):
    PYTHON = "Python"
    NODE = "Node"


_ENDINGS = {Runtime.PYTHON: (".py", ".pyw"), Runtime.NODE: tuple(".js .cjs .mjs .jsx .ts .cts .mts .tsx".split())}
_INTERPRETERS = {Runtime.PYTHON: r"#!.*\b(?:python|uv)", Runtime.NODE: r"#!.*\bnode"}


def runtime_of(path: str, text: str) -> Runtime | None:
    by_name = (runtime for runtime, endings in _ENDINGS.items() if path.endswith(endings))
    by_first_line = (runtime for runtime, pattern in _INTERPRETERS.items() if re.match(pattern, text))
    return next(by_name, None) or next(by_first_line, None)
