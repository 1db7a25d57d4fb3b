"""Running the user's command, and judging what happened."""
