"""Probes: injected at run time with no source edit, or written by hand as `diag(…)` calls."""
