"""Writes docs/commands.md and docs/schema.json from the commands and their results.

python tools/references.py
"""

from pathlib import Path

from command_reference import command_reference
from json_schema import json_schema

DOCS = Path(__file__).resolve().parent.parent / "docs"
REFERENCES = {DOCS / "commands.md": command_reference, DOCS / "schema.json": json_schema}

if __name__ == "__main__":
    for path, generate in REFERENCES.items():
        path.write_text(generate(), encoding="utf-8", newline="\n")
