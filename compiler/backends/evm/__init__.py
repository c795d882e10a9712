"""The EVM backend: a semantic plan, then Yul, then bytecode."""
