"""A disposable, incremental search index of the repository. `update.open_index` brings it up to date and opens it."""
