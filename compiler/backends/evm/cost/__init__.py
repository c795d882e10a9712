"""Static bounds on gas: the dearest path through the code, and the dearest use of the chain's state."""
