"""The tokens of a run: made, moved and read through the token programs, as a wallet would."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Final

from solders import system_program
from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from proofforge.compiler.contract import failures
from proofforge.compiler.contract.solana_keys import AddressBook, derive, keypair, public_key
from proofforge.harnesses.protocol import (
    CreateAsset,
    Inapplicable,
    Movement,
    Outcome,
    ReadBalance,
    Transfer,
    net_movements,
)
from proofforge.harnesses.solana import tokens
from proofforge.harnesses.solana.cluster import Cluster

ISSUER: Final = keypair("the authority of a run's mints")

_MOST_TOKENS: Final = 2**64 - 1
_SHORT_OF_TOKENS: Final = 1

Balances = Mapping[Pubkey, tokens.Holding]


class Assets:
    def __init__(self, cluster: Cluster, book: AddressBook) -> None:
        self.mints: Mapping[str, Pubkey] = {}
        """By the token's name. It is replaced, and never changed, so a snapshot can keep it."""
        self._cluster = cluster
        self._book = book

    def create(self, step: CreateAsset, seed: str) -> None:
        """The mint's address follows from the seed, so only its authority has to sign."""
        if sum(amount for _, amount in step.balances) > _MOST_TOKENS:
            raise Inapplicable(f"a mint counts in `u64`, and the balances of `{step.name}` add up to more")
        program = tokens.PROGRAMS["@token-2022" if "token-2022" in step.kinds else tokens.TOKEN]
        self._cluster.fund(issuer := public_key(ISSUER))
        mint = Pubkey.create_with_seed(issuer, seed, program)
        creation = system_program.CreateAccountWithSeedParams(
            from_pubkey=issuer,
            to_pubkey=mint,
            base=issuer,
            seed=seed,
            lamports=self._cluster.rent(tokens.MINT_BYTES),
            space=tokens.MINT_BYTES,
            owner=program,
        )
        initialization = tokens.initialize_mint(mint, step.decimals, issuer, program)
        self._cluster.set_up(
            [system_program.create_account_with_seed(creation), initialization], ISSUER, step.name
        )
        self.adopt(step.name, mint, step.balances)

    def adopt(self, name: str, mint: Pubkey, balances: Iterable[tuple[str, int]]) -> None:
        """Names a mint whose authority is `ISSUER`, and hands its tokens out."""
        self._book.add(name, mint)
        self.mints = {**self.mints, name: mint}
        issuer, program = public_key(ISSUER), self._cluster.account(mint).owner
        for holder, amount in balances:
            gift = tokens.give(issuer, self._book.key(holder), mint, issuer, amount, program)
            self._cluster.set_up(gift, ISSUER, name)

    def note_issuer(self, name: str, program: Pubkey) -> None:
        self.mints = {**self.mints, name: derive((tokens.ISSUED_SEED,), program)}

    def transfer(self, step: Transfer, sender: Keypair) -> Outcome:
        if step.amount > _MOST_TOKENS:  # No instruction can say it, and no account holds it.
            return Outcome(failure=failures.INSUFFICIENT_FUNDS)
        mint, payer = self._mint(step.token), public_key(sender)
        described = self._cluster.account(mint)
        holders = {
            tokens.associated_address(each, mint, described.owner): each
            for each in (payer, self._book.key(step.to))
        }
        before = self.balances(holders)
        instructions: list[Instruction] = [
            *(
                tokens.create_associated(payer, holder, mint, described.owner)
                for account, holder in holders.items()
                if account not in before
            ),
            tokens.transfer_checked(payer, self._book.key(step.to), mint, described, step.amount),
        ]
        receipt = self._cluster.submit(instructions, sender, commit=True)
        if receipt.error is None:
            return Outcome(movements=self.movements(before, self.balances(holders)), cost=receipt.cost)
        if receipt.custom_code == _SHORT_OF_TOKENS:
            return Outcome(failure=failures.INSUFFICIENT_FUNDS, cost=receipt.cost)
        return Outcome(fault=" ".join([str(receipt.error), *receipt.logs[-1:]]))

    def read_balance(self, step: ReadBalance) -> Outcome:
        mint, holder = self._mint(step.token), self._book.key(step.holder)
        account = tokens.associated_address(holder, mint, self._cluster.account(mint).owner)
        holding = self.balances([account]).get(account)
        return Outcome(holding.amount if holding and holding.holder == holder else 0)

    def balances(self, keys: Iterable[Pubkey]) -> Balances:
        """Of those that are token accounts of the run's tokens."""
        found = ((key, tokens.holding_in(self._cluster.account(key))) for key in keys if self.mints)
        return {key: holding for key, holding in found if holding and holding.mint in self.mints.values()}

    def movements(self, before: Balances, after: Balances) -> tuple[Movement, ...]:
        names = {mint: name for name, mint in self.mints.items()}

        def signed(balances: Balances, sign: int) -> Iterator[tuple[str, str, int]]:
            for mint, holder, amount in balances.values():
                yield names[mint], self._book.name(holder), sign * amount

        return net_movements([*signed(before, -1), *signed(after, 1)])

    def _mint(self, token: str) -> Pubkey:
        if token not in self.mints:
            raise Inapplicable(f"no mint is known for the token `{token}`")
        return self.mints[token]
