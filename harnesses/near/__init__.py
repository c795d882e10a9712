"""Runs NEAR contracts: on our host over wasmtime, or on nearcore's own VM."""
