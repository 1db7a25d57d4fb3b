"""Snapshots of an environment, their differences, and the variables that flip a command."""
