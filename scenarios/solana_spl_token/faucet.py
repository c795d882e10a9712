"""A token of the real SPL Token program, whose mint and accounts are this program's PDAs."""

from typing import Final

from proofforge import Address, Contract, caller, entry, solana, u8, u32, u64, view

CREATE_ACCOUNT: Final[u32] = 0
TRANSFER: Final[u8] = 3
MINT_TO: Final[u8] = 7
INITIALIZE_ACCOUNT: Final[u8] = 18
INITIALIZE_MINT: Final[u8] = 20
MINT_BYTES: Final[u64] = 82
HOLDING_BYTES: Final[u64] = 165


def token_program() -> Address:
    return solana.address(solana.TOKEN_PROGRAM)


def holding(holder: Address) -> Address:
    account = solana.pda("holding", holder)
    assert solana.owner_of(account) == token_program(), "NotOpened"
    return account


class Faucet(Contract):
    def __init__(self, decimals: u8) -> None:
        solana.invoke(
            solana.address(solana.SYSTEM_PROGRAM),
            [solana.writable_signer(caller()), solana.writable_signer(solana.pda("mint"))],
            CREATE_ACCOUNT,
            solana.rent_exempt_minimum(MINT_BYTES),
            MINT_BYTES,
            token_program(),
        )
        mint, authority, no_freezer = solana.pda("mint"), solana.pda("authority"), False
        solana.invoke(
            token_program(), [solana.writable(mint)], INITIALIZE_MINT, decimals, authority, no_freezer
        )

    @entry
    def open(self) -> None:
        solana.invoke(
            solana.address(solana.SYSTEM_PROGRAM),
            [solana.writable_signer(caller()), solana.writable_signer(solana.pda("holding", caller()))],
            CREATE_ACCOUNT,
            solana.rent_exempt_minimum(HOLDING_BYTES),
            HOLDING_BYTES,
            token_program(),
        )
        solana.invoke(
            token_program(),
            [solana.writable(holding(caller())), solana.readonly(solana.pda("mint"))],
            INITIALIZE_ACCOUNT,
            caller(),
        )

    @entry
    def drip(self, amount: u64) -> None:
        """The program signs, as the mint's authority."""
        solana.invoke(
            token_program(),
            [
                solana.writable(solana.pda("mint")),
                solana.writable(holding(caller())),
                solana.signer(solana.pda("authority")),
            ],
            MINT_TO,
            amount,
        )

    @entry
    def transfer(self, src: Address, dst: Address, amount: u64) -> None:
        """The caller's signature is passed on, and SPL Token judges it."""
        solana.invoke(
            token_program(),
            [solana.writable(holding(src)), solana.writable(holding(dst)), solana.signer(caller())],
            TRANSFER,
            amount,
        )

    @view
    def balance_of(self, holder: Address) -> u64:
        return solana.read(holding(holder), 64, u64)

    @view
    def holder_of(self, holder: Address) -> Address:
        return solana.read(holding(holder), 32, Address)

    @view
    def mint_word(self, offset: u64) -> u64:
        return solana.read(solana.pda("mint"), offset, u64)

    @view
    def size_of(self, account: solana.Account) -> u64:
        return solana.data_length(account)
