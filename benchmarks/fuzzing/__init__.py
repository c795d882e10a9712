"""The fuzzer beside forge: calls a second on the token, and the bugs found in generated mazes."""
