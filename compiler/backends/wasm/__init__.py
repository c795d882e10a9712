"""The Wasm backend: one core, with a thin bridge each for NEAR and CosmWasm."""
