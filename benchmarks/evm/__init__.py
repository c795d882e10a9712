"""Gas, size and compile time on the EVM, ours beside solc and Vyper."""
