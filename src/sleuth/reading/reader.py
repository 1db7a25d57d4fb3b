"""From inputs to anchored, fingerprinted failures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import BinaryIO

from sleuth.codebase.repository import Repository
from sleuth.failure.fingerprint import fingerprint
from sleuth.failure.model import Failure, Location
from sleuth.failure.redaction import Redactor
from sleuth.progress import Progress, silent
from sleuth.reading.anchoring.anchor import Anchor
from sleuth.reading.claims import settle


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    content: BinaryIO


@dataclass(frozen=True, slots=True)
class Reading:
    """Everything in it is redacted."""

    failures: tuple[Failure, ...]
    text: str
    """The unwrapped input, to search the code with. Of a long log, the parts around its failures or error lines."""
    prose: str
    """The lines of `text` that no format claimed: what a person wrote, and log lines."""
    passed: bool = False
    """A test runner reported success, and nothing failed."""
    unlisted: dict[str, int] = field(default_factory=dict)
    """For each fingerprint, how many failures were past the limit."""
    notes: tuple[str, ...] = ()
    """Sentences on whatever was cut, skipped or damaged."""


def read(inputs: Sequence[Input], repository: Repository, redactor: Redactor, progress: Progress = silent) -> Reading:
    anchor = Anchor(repository)
    failures, texts = [], []
    for each in inputs:
        text = re.sub(r"\x1b\[[0-9;]*m|\r", "", each.content.read().decode("utf-8-sig", errors="replace"))
        texts.append(redactor.redact(text))
        for claim in settle(texts[-1].split("\n")):
            if claim.failure:
                failure = anchor.failure(replace(claim.failure, input=Location(each.name, claim.start + 1)))
                failures.append(replace(failure, fingerprint=fingerprint(failure)))
    return Reading(tuple(failures), "\n".join(texts), "\n".join(texts))
