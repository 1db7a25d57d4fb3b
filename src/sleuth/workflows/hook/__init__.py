"""`hook`: after an agent's shell command, what the repository knows about its failure and the output does not say."""
