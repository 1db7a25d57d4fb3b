"""What runs inside the user's process: standard library only, for Python 3.8+ and Node 20+. Sleuth never imports it."""
