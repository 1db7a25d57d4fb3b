"""The one way to take secrets out of text."""

from sleuth.failure.redaction.redactor import Redactor
from sleuth.failure.redaction.rewriting import rewritten
from sleuth.failure.redaction.secret import PLACEHOLDER

__all__ = ["PLACEHOLDER", "Redactor", "rewritten"]
