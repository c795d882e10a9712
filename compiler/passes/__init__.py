"""Target-neutral rewrites of the IR. None removes a failure or changes which failure comes first."""
