"""Probes that are written by hand, as `diag(…)` calls: finding them, proving them harmless, and taking them out."""

from sleuth.probes.written.helper import is_helper
from sleuth.probes.written.inventory import calls_in
from sleuth.probes.written.model import Call
from sleuth.probes.written.streams import losses
from sleuth.probes.written.tokens import anchor, essence, line_of

__all__ = ["Call", "anchor", "calls_in", "essence", "is_helper", "line_of", "losses"]
