"""The commands of `sleuth case`. They alone write to a journal."""
