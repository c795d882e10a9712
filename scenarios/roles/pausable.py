"""A mixin with an emergency stop. The contract that uses it decides who may pull it."""

from proofforge import Contract, Event, emit, view


class PauseChanged(Event):
    paused: bool


class Pausable(Contract):
    paused: bool

    def require_running(self) -> None:
        assert not self.paused, "Paused"

    def set_paused(self, paused: bool) -> None:
        assert paused != self.paused, "NoChange"
        self.paused = paused
        emit(PauseChanged(paused))

    @view
    def is_paused(self) -> bool:
        return self.paused
