"""Names outside ASCII, which Python allows and no generated language does."""

from proofforge import Contract, Event, Struct, emit, entry, u64, view


class Maße(Struct):
    höhe: u64
    hohe: u64


class Geändert(Event):
    größe: u64


def 倍(数: u64) -> u64:
    return 数 * 2


class Zähler(Contract):
    größe: u64
    grüße: u64

    @entry
    def erhöhen(self, δ: u64) -> u64:
        é = 倍(δ)
        è = δ + 1
        self.größe += é
        self.grüße += è
        emit(Geändert(self.größe))
        return self.größe

    @view(name="measure")
    def maße(self) -> Maße:
        return Maße(höhe=self.größe, hohe=self.grüße)
