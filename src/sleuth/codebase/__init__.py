"""The user's repository: files, git, symbols and the index."""
