"""Seeds faults in a contract, and finds out which of them its scenarios and claims would let pass."""
