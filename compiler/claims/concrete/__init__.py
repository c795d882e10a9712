"""Claims checked on real runs of the reference interpreter. Nothing here shares code with `symbolic`."""
