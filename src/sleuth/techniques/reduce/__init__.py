"""The smallest input that gives the same failure."""
