"""Probes that are added as Python or Node loads the code, with no edit of any file."""

from sleuth.probes.injected.checks import preflight, problems
from sleuth.probes.injected.harvesting import harvest
from sleuth.probes.injected.plan import probed

__all__ = ["harvest", "preflight", "probed", "problems"]
