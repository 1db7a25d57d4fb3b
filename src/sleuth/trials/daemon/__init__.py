"""The warm Vitest daemon: where it lives, and how it is started, asked and stopped."""
