"""Makes random, well-typed contracts as Python source."""
