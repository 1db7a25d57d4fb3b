"""`sleuth boundary`: opens the recordings and the schema."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from sleuth.errors import SleuthError
from sleuth.techniques.boundary.inquiry import inquire
from sleuth.techniques.boundary.model import BoundaryReport
from sleuth.techniques.boundary.reading.recording import read_recording
from sleuth.workflows.inputs import opened

if TYPE_CHECKING:
    from sleuth.techniques.boundary.contract.contract import Contract


def boundary(
    files: Sequence[str], stdin: BinaryIO, *, schema: str | None = None, entries: Sequence[str] = ()
) -> BoundaryReport:
    if [*files, schema].count("-") > 1:
        raise SleuthError("bad-argument", "Standard input is named twice.", "Save one of the two in a file.")
    with opened(files, stdin) as inputs:
        recordings = [read_recording(each.name, each.content) for each in inputs]
    contract = None if schema is None else _contract(schema, stdin)
    # A file that is named twice is opened once.
    return inquire([recordings[0], recordings[-1]][: len(files)], entries, contract)


def _contract(schema: str, stdin: BinaryIO) -> "Contract":
    from sleuth.techniques.boundary.contract.contract import Contract

    if schema.startswith(("http://", "https://")):
        raise SleuthError("bad-argument", "--schema is an address, and Sleuth reads only files.", "Download it first.")
    has_pointer = "#" in schema and not os.path.exists(schema)  # noqa: PTH110 - Path's version raises for a long name
    name, _, pointer = schema.rpartition("#") if has_pointer else (schema, "", "")
    with opened([name], stdin) as (file,):
        return Contract(file.name, Path(name), file.content, pointer)
