"""Bytes to failures: decode, unwrap, redact, read each format, and anchor frames in the repository."""
