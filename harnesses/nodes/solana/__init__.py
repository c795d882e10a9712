"""Solana's nodes, through solana-py."""

from proofforge.harnesses.nodes.errors import require_clients

require_clients("base58", "solana", "yaml")
