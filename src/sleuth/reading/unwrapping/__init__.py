"""Takes off what terminals, CI, containers, loggers and people put around a program's output."""
