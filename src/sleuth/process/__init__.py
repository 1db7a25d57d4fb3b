"""The one way to run a program."""

from sleuth.process.running import Finished, Stopped, in_shell, run, start_detached

__all__ = ["Finished", "Stopped", "in_shell", "run", "start_detached"]
