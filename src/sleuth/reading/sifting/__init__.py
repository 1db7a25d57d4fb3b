"""Picks the parts of a long log that are worth reading, at close to the speed of the disk."""
