"""Our reading of NEAR's VM, on wasmtime."""
