"""Compute units and sizes on Solana."""
