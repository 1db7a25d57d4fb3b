"""Tests for pytest and unittest."""
