"""The views of `sleuth logs`, and `diagnose --logs`."""
