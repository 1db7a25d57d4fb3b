"""Recordings of HTTP exchanges, one module for each format."""
