"""A failure whose name is the empty text."""

from proofforge import Contract, entry, u8


class NamelessFailure(Contract):
    @entry
    def refuse(self, reason: u8) -> None:
        assert reason != 0, ""
