"""The third version can be paused. Its migration halves the fee, which must happen only once."""

from typing import Literal

import vault_v2

from proofforge import Paid, String, Struct, entry, migrate, u16, view

Reason = String[Literal[32]]


class Pause(Struct):
    active: bool
    reason: Reason


class GovernedVault(vault_v2.GovernedVault):
    pause: Pause

    def start_fee(self, fee: u16) -> None:
        """The second version's migration, which has run."""

    @migrate
    def halve_fee(self) -> None:
        self.fee //= 2

    @entry
    def set_pause(self, active: bool, reason: Reason) -> None:
        self.only_governor()
        self.pause = Pause(active, reason)

    @entry
    def deposit(self, amount: Paid[Literal["usd"]]) -> None:
        assert not self.pause.active, "Paused"
        super().deposit(amount)

    @view
    def current_fee(self) -> u16:
        return self.fee
