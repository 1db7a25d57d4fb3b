"""Ties recent changes to a failure, and explains a test that broke after one."""
