"""Lamports kept in one PDA for each depositor, and paid out with that PDA's signature."""

from typing import Final

from proofforge import Address, Contract, Event, Indexed, caller, emit, entry, solana, u32, u64, view

TRANSFER: Final[u32] = 2


class Moved(Event):
    holder: Indexed[Address]
    balance: u64


def system_program() -> Address:
    return solana.address(solana.SYSTEM_PROGRAM)


class LamportVault(Contract):
    @entry
    def deposit(self, payer: solana.Signer, holder: Address, amount: u64) -> None:
        vault = solana.pda("vault", holder)
        solana.invoke(
            system_program(), [solana.writable_signer(payer), solana.writable(vault)], TRANSFER, amount
        )
        emit(Moved(holder, solana.lamports(vault)))

    @entry
    def withdraw(self, to: solana.Writable, amount: u64) -> u64:
        """Returns what the receiver gained."""
        assert solana.owner_of(to) == system_program(), "NotAWallet"
        before = solana.lamports(to)
        solana.invoke(
            system_program(),
            [solana.writable_signer(solana.pda("vault", caller())), solana.writable(to)],
            TRANSFER,
            amount,
        )
        emit(Moved(caller(), self.held(caller())))
        return solana.lamports(to) - before

    def held(self, holder: Address) -> u64:
        return solana.lamports(solana.pda("vault", holder))

    @view
    def balance_of(self, holder: Address) -> u64:
        return self.held(holder)

    @view
    def least_deposit(self) -> u64:
        return solana.rent_exempt_minimum(0)
