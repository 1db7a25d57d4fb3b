"""Fixes: proposing them, and proving them."""
