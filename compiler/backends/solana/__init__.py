"""The Solana backend: a plan of accounts, sBPF assembly, an ELF file and an Anchor IDL."""
