"""Runs Sui packages as unit tests on Sui's compiler and test VM, with a stand-in framework."""
