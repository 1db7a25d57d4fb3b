"""Why a command fails only sometimes, found by varying one thing at a time."""
