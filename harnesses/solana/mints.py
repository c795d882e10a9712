"""Makes the mints and token accounts that a port's table lists, with the token programs' own instructions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Final

from solders.keypair import Keypair
from solders.pubkey import Pubkey

from proofforge.compiler.contract.solana_keys import AddressBook, public_key
from proofforge.compiler.contract.values import Json
from proofforge.harnesses.protocol import Inapplicable
from proofforge.harnesses.solana import tokens
from proofforge.harnesses.solana.accounts import Accounts
from proofforge.harnesses.solana.cluster import Cluster

EACH_ACTOR: Final = "$actor"


@dataclass(frozen=True)
class _Mint:
    authority: Pubkey
    program: Pubkey
    balances: Mapping[str, int]


class Mints:
    """A mint's authority signs here even if it is a PDA, which only an executor without keys allows."""

    def __init__(self, cluster: Cluster, book: AddressBook) -> None:
        self.state: tuple[Mapping[str, _Mint], frozenset[tuple[str, str]]] = {}, frozenset()
        """The mints by name, and each pair of a mint and an actor who has had their balance of it."""
        self._cluster = cluster
        self._book = book

    def create(self, mints: Json, token_accounts: Json, accounts: Accounts, payer: Keypair) -> None:
        for name, written in mints.items():
            if name in self.state[0]:
                raise Inapplicable(f"two ports list the mint `{name}`; the later one can use it by its name")
            program = tokens.PROGRAMS[written["program"]]
            mint = _Mint(accounts.key(written["authority"]), program, written["balances"])
            self._cluster.fund(key := self._book.key(name))
            self._cluster.set_up(
                tokens.create_mint(key, written["decimals"], mint.authority, program), payer, name
            )
            self.state = {**self.state[0], name: mint}, self.state[1]
            self.welcome(mint.balances.keys() - {EACH_ACTOR}, payer)
        for name, written in token_accounts.items():
            owner = accounts.key(written["owner"])
            self._book.add(name, self._give(written["mint"], owner, written["amount"], payer))

    def welcome(self, actors: Iterable[str], payer: Keypair) -> None:
        """Gives each the balances that are due to them, unless they have had those."""
        mints, served = self.state
        for actor in sorted(set(actors) - {"", *mints}) if mints else ():
            for name, mint in mints.items():
                amount = mint.balances.get(actor, mint.balances.get(EACH_ACTOR))
                if amount is not None and (name, actor) not in served:
                    self._give(name, self._book.key(actor), amount, payer)
                    served |= {(name, actor)}
        self.state = mints, served

    def _give(self, name: str, owner: Pubkey, amount: int, payer: Keypair) -> Pubkey:
        mint, key = self.state[0][name], self._book.key(name)
        gift = tokens.give(public_key(payer), owner, key, mint.authority, amount, mint.program)
        self._cluster.set_up(gift, payer, name)
        return tokens.associated_address(owner, key, mint.program)
