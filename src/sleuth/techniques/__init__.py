"""Experiments that find a cause: bisection, flakiness, the environment, reduction and profiling."""
