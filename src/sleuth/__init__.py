"""Give it a failure; get the cause, with evidence.

The library is what `__all__` names. Every other module is internal, and may change in any release.

PYTEST_DONT_REWRITE: without this mark, pytest warns when a package that holds a plugin was imported before it started.
"""

TYPE_CHECKING = False  # Importing `typing` for this would slow every start.
if TYPE_CHECKING:
    from sleuth.errors import SleuthError
    from sleuth.failure.model import Failure
    from sleuth.locate.budget import Suspect
    from sleuth.workflows.diagnose import diagnose
    from sleuth.workflows.diagnosis import Diagnosis

__version__ = "0.1.0"
__all__ = ["Diagnosis", "Failure", "SleuthError", "Suspect", "diagnose"]

_HOMES = {
    "Diagnosis": "sleuth.workflows.diagnosis",
    "Failure": "sleuth.failure.model",
    "SleuthError": "sleuth.errors",
    "Suspect": "sleuth.locate.budget",
    "diagnose": "sleuth.workflows.diagnose",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'sleuth' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
