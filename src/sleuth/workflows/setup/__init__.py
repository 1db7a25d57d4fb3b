"""`setup`: the configuration that gives Sleuth to a coding agent, merged into what the project has."""
