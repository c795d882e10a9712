"""Typed clients. A generator is a function from a contract's interface document to files."""
