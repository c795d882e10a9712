"""Finds divergence automatically, with random calls and random contracts."""
