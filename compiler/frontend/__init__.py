"""Front ends, which turn source into portable IR."""
