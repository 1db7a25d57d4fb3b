"""What kind of failure it is, what changed, and what to do next. Nothing here runs the project's code."""
