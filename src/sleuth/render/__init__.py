"""Typed results to output, one module for each format."""
