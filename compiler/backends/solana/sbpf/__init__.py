"""The sBPF toolchain: instructions, assembly text, machine code and ELF files."""
