"""Checks against OpenAPI and JSON Schema files."""
