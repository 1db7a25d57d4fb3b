"""The local server to which SDKs send: its protocols, its guards, and its life as a process."""
