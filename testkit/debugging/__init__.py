"""What explains a contract to its author: stacks, traces, prints, snapshots, coverage and profiles."""
