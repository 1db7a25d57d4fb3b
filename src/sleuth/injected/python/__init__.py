"""Watches a Python process from within. `startup/sitecustomize.py` loads it there, as the package `_sleuth`."""
