"""Bisection: the commit that brought a failure, then the hunks of it that cause the failure."""
