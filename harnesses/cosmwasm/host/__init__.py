"""Our reading of the CosmWasm VM, on wasmtime."""
