"""Ranks code by what the tests executed: one module for each signal, and `ranking.rank_executed` to fuse them."""
