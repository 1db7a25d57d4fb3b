"""What sets the log of a failing run apart from that of a passing one."""
