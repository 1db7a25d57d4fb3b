"""Tries many edits in forks of one test run."""
