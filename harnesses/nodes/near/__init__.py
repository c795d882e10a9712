"""NEAR's nodes, through near-kit."""

from proofforge.harnesses.nodes.errors import require_clients

require_clients("near", "yaml")
