"""The Move backend: one core that writes a readable package, and a dialect each for Aptos and Sui.

planning -> lowering (flat statements) -> trees (expressions again) -> scopes (`let`) -> limits -> printer
"""
