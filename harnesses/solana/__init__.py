"""Runs Solana programs. Only `litesvm` drives a VM: the rest needs just an IDL and a `Cluster`."""
