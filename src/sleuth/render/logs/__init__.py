"""The reports of `sleuth logs`, and what `diagnose --logs` adds."""
