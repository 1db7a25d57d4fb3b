"""Records the calls of the project's functions, for regression tests. See repair/regression/calls.py."""
