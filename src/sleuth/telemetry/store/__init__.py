"""The SQLite file that holds what services reported. `reading` imports next to nothing, so that a query starts fast."""
