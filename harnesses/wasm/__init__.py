"""What the NEAR and CosmWasm harnesses share: reading, metering and running Wasm, and JSON values."""
