"""Faults planted by code in public projects, for the benchmarks of `fix` and `debug`. All are model-written."""
