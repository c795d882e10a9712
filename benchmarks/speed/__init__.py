"""How long the compiler, the harnesses and the fuzzer take, and how much memory."""
