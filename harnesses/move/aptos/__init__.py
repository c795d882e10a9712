"""Runs Aptos packages on an Aptos-derived compiler and VM, with a stand-in framework."""
