"""One code generator per chain family."""
