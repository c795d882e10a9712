"""How a chain has tokens, as far as the lowering stage must know."""

from dataclasses import dataclass

from proofforge.compiler.contract import types as t


@dataclass(frozen=True)
class AssetStyle:
    amount: t.IntType = t.U64
    """What the chain's tokens count in."""
    token: t.Type | None = t.ADDRESS
    """What names another's token in `__init__` and in storage. None where a type argument does."""
    standard: str | None = None
    """The prelude's file that makes the contract its own token. None where the chain keeps the balances."""
    most_paid: int | None = None
    """How many tokens of others one call can bring, if there is a limit."""
    issues_on_publish: bool = False
    """Whether the issued token is made as the code is published, so that it needs no `bind`."""
