"""Matching the frames that a tool printed to the files of the repository."""
