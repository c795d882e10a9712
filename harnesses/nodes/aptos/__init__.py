"""Aptos's nodes, through aptos-sdk."""

from proofforge.harnesses.nodes.errors import require_clients

require_clients("aptos_sdk", "yaml")
