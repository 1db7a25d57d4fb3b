"""`debug`: the whole investigation, made of the other workflows."""
