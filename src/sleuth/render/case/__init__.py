"""A case for the terminal, and its documents in Markdown."""
