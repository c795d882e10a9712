"""From the portable IR to code over virtual registers."""
