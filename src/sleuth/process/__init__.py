"""The one way to run a program."""

from sleuth.process.running import Finished, run, start_detached

__all__ = ["Finished", "run", "start_detached"]
