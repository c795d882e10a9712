"""The tokens that scenarios and tests make for a run."""
