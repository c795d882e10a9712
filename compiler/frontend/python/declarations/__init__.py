"""Reads what stands outside functions: imports, constants, types, classes and signatures."""
