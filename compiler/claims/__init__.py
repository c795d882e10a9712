"""Checks a contract's claims on the portable IR, once for every chain. verifier.py is the way in."""
