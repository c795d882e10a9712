"""Runs CosmWasm contracts: on our host over wasmtime, or on the VM that chains run."""
