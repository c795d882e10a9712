"""EVM nodes, through web3."""

from proofforge.harnesses.nodes.errors import require_clients

require_clients("web3", "yaml")
