"""A test that wanted an error and got none. The error that it names is one that did not happen."""

import re

from sleuth.failure.model import Failure, Kind

_UNRAISED = re.compile(
    r"DID NOT RAISE|DID NOT WARN|\w not (?:raised|triggered)\b|did(?: not|n't) (?:throw|panic|raise)|instead of reject"
    r"|Missing expected (?:exception|rejection)|(?:nothing|[Nn]o exception) was (?:thrown|raised)"
    r"|exception of type \S{1,200} is thrown|to throw an error$|Expecting code to raise"
    r"|\b(?:[Ee]xpected|[Ww]ant(?:ed)?) (?:an? )?err(?:or)?\b.{0,120}\bgot:? <?(?:nil|none)\b",
    re.MULTILINE,
)


def is_unraised(failure: Failure) -> bool:
    return failure.kind is Kind.TEST and bool(_UNRAISED.search(failure.message[:600]))
