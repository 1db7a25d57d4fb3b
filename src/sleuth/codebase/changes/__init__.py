"""What changed since the code last worked: the window, its hunks, and the commits that made them."""
