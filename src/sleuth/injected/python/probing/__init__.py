"""Probes inside a Python process. See probes/injected/ for what Sleuth sends and reads."""
