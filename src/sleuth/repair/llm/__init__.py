"""The optional model, at an OpenAI-compatible address that the user gives. What it answers is untrusted input."""

from sleuth.repair.llm.client import Model
from sleuth.repair.llm.endpoint import KEY_VARIABLE
from sleuth.repair.llm.patches import proposals

__all__ = ["KEY_VARIABLE", "Model", "proposals"]
