"""From the evidence to the code at fault: one module for each signal, one ranker, and the context budget."""
