"""`fix`: options that are proved, and applying one."""
