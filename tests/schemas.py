"""Holds a command's JSON to the published schema."""

import json
from functools import cache
from itertools import takewhile
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

SCHEMA = json.loads((Path(__file__).parent.parent / "docs" / "schema.json").read_text(encoding="utf-8"))


def conforming(output, command, *args):
    """`output`, once it is seen to fit the definition for that command line."""
    inner = (f"{command}.{each}" for each in takewhile(lambda each: each != "--", args))
    name = "error" if set(output) == {"schema", "error"} else next(filter(SCHEMA["$defs"].get, inner), command)
    error = best_match(validator(name).iter_errors(output))
    advice = "If the result changed on purpose, run: python tools/references.py"
    assert error is None, f"{name}: {error.json_path}: {error.message[:300]}\n{advice}"
    return output


@cache
def validator(name):
    return Draft202012Validator(SCHEMA | {"$ref": f"#/$defs/{name}"})
