"""Accounts, PDAs and calls to any program, which only Solana has.

```python
@entry
def withdraw(self, to: solana.Writable, amount: u64) -> None:
    solana.invoke(
        solana.address(solana.SYSTEM_PROGRAM),
        [solana.writable_signer(solana.pda("vault", caller())), solana.writable(to)],
        u32(2),  # the System program's Transfer
        amount,
    )
```

Like the rest of the vocabulary, these names are for the compiler and for type checkers, and do not run.
"""

from typing import Final, TypeAlias, TypeVar, final

from proofforge import Address, u64

__all__ = [
    "SYSTEM_PROGRAM",
    "TOKEN_PROGRAM",
    "Account",
    "AccountMeta",
    "Signer",
    "Writable",
    "address",
    "data_length",
    "invoke",
    "lamports",
    "owner_of",
    "pda",
    "read",
    "readonly",
    "rent_exempt_minimum",
    "signer",
    "writable",
    "writable_signer",
]

_Value = TypeVar("_Value")

SYSTEM_PROGRAM: Final = "11111111111111111111111111111111"
TOKEN_PROGRAM: Final = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"

Account: TypeAlias = Address
"""A parameter whose account the transaction must hold. The IDL lists it under the parameter's name."""
Writable: TypeAlias = Address
"""An `Account` that must be writable."""
Signer: TypeAlias = Address
"""An `Account` that must have signed, or the call fails with `MissingSignature`."""


@final
class AccountMeta:
    """An account of an instruction. It can only go straight into `invoke`."""


def address(base58: str, /) -> Address:
    """A constant address."""
    raise NotImplementedError


def lamports(account: Address, /) -> u64:
    raise NotImplementedError


def owner_of(account: Address, /) -> Address:
    """The program that owns the account. Check it before you believe what `read` finds there."""
    raise NotImplementedError


def data_length(account: Address, /) -> u64:
    raise NotImplementedError


def read(account: Address, offset: u64, kind: type[_Value], /) -> _Value:
    """A little-endian integer, an `Address` or a `Hash` in the account's data, or `OutOfBounds`."""
    raise NotImplementedError


def rent_exempt_minimum(size: u64, /) -> u64:
    """The lamports that an account with `size` bytes of data must hold."""
    raise NotImplementedError


def pda(label: str | bytes, /, *seeds: object) -> Address:
    """This program's canonical address for a constant label and more seeds, each of at most 32 bytes.

    Integers are little-endian at their own width.
    """
    raise NotImplementedError


def readonly(account: Address, /) -> AccountMeta:
    raise NotImplementedError


def writable(account: Address, /) -> AccountMeta:
    raise NotImplementedError


def signer(account: Address, /) -> AccountMeta:
    """The program signs for `signer(pda(...))`. Any other account must have signed the transaction."""
    raise NotImplementedError


def writable_signer(account: Address, /) -> AccountMeta:
    raise NotImplementedError


def invoke(program: Address, accounts: list[AccountMeta], /, *data: object) -> None:
    """Calls a program with the values joined as Borsh. Its failure fails the whole call."""
    raise NotImplementedError
