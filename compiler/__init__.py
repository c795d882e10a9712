"""Source to portable IR to checks to passes to one backend per chain family."""
