"""The definitions behind the names that `proofforge` exports to contracts."""


class CompiledOnly(RuntimeError):
    """Raised when CPython is asked to run a part of a contract."""

    def __init__(self) -> None:
        super().__init__(
            "a contract is compiled, not executed: call it from a scenario or through the `chain` fixture"
        )
