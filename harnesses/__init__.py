"""Deploys built artifacts on each chain's VM, calls them and decodes the outcomes."""
