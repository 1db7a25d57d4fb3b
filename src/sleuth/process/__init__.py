"""The one way to run a program."""

from sleuth.process.running import Finished, Stopped, run, start_detached

__all__ = ["Finished", "Stopped", "run", "start_detached"]
