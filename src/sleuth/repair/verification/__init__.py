"""Whether a change cures a failure, and harms nothing."""
