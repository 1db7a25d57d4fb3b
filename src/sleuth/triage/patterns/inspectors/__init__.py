"""What the repository shows about a matched error. An inspector reads files, runs nothing, and never guesses."""
