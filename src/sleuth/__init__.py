"""Give it a failure; get the cause, with evidence."""

__version__ = "0.1.0"
