"""A tiny shop with one planted fault, for `sleuth diagnose --example`."""
