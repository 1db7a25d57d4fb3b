"""Known errors: what each looks like, what causes it, and what the repository shows about it."""
