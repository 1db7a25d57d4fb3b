"""A service that is started for each trial, from the tree under test."""
