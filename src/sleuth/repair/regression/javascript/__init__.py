"""Tests for Vitest, Jest, Mocha and node:test."""
