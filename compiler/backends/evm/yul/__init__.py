"""Yul: its syntax tree, its text, and the rewrites that prepare it for a stack machine."""
