"""What crossed a boundary between two services: compared, and checked against its contract."""
