"""The contract vocabulary."""
