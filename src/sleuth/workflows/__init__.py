"""One module for each command. Each composes the layers below into a typed result."""
