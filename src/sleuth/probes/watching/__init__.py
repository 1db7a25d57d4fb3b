"""Values at a few lines in one run, and where in a row of stages the data goes wrong."""
