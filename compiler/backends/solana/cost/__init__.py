"""A static bound on the compute units of each instruction."""
