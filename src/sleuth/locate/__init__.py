"""From the evidence to the code at fault: one module for each signal, one ranker, and the context budget.

`ranker.rank` ranks the code. `reach.reached_from` gives the functions that one test reaches.
"""
