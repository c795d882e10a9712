"""The EVM harness: the Solidity ABI, accounts, and the embedded VMs."""
