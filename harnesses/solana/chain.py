"""Deploys and calls contracts on any cluster, using only what they publish."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey
from solders.system_program import transfer

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.capabilities import ACCOUNTS, CPI
from proofforge.compiler.contract import failures
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.solana_keys import AddressBook, keypair, public_key
from proofforge.compiler.contract.values import Value, leaves
from proofforge.harnesses.protocol import (
    Call,
    Chain,
    CreateAsset,
    Deploy,
    Inapplicable,
    Movement,
    Outcome,
    Payment,
    ReadBalance,
    Transfer,
    Upgrade,
)
from proofforge.harnesses.solana import discovery, field_views, loader, payments
from proofforge.harnesses.solana.accounts import Accounts, Sender
from proofforge.harnesses.solana.assets import Assets
from proofforge.harnesses.solana.borsh import borsh
from proofforge.harnesses.solana.cluster import Cluster, Receipt
from proofforge.harnesses.solana.mints import Mints
from proofforge.harnesses.solana.outcomes import Decoder, Deployed
from proofforge.harnesses.solana.program import Program
from proofforge.harnesses.solana.storage import read_storage
from proofforge.harnesses.solana.upgrades import replace_code
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.storage.layout import layout_of


class SolanaChain(Chain):
    def __init__(self, cluster: Cluster, contracts: Sequence[str] = ()) -> None:
        self.cluster = cluster
        self.book = AddressBook(contracts)
        self.contracts: dict[str, Deployed] = {}
        """By program id, in base58."""
        self.decoder = Decoder(self.contracts, self.book)
        self.assets = Assets(cluster, self.book)
        self._mints = Mints(cluster, self.book)
        self._sees_balances = False
        """Until a contract can look at accounts, only those who pay fees need funds."""

    def deploy(self, step: Deploy) -> Outcome:
        if objection := self.upload(step):
            return Outcome(fault=f"the loader refused the program: {objection}")
        program, details, payer = self.program(step.name), step.artifact.details, self.signer(step.caller)
        accounts = self._accounts(program, None, (), payer)
        self._mints.create(details.get("mints", {}), details.get("tokenAccounts", {}), accounts, payer)
        init = program.initializer
        outcome = self.invoke(program, init, self.bindings(step), step.caller) if init else Outcome()
        if step.value and outcome.failure is None and outcome.fault is None:
            if not details.get("pays") or step.value >> 64:
                raise Inapplicable("funds need the account that `deploy.pays` names, and must fit a u64")
            target = accounts.key(details["pays"])
            self._fund_actors()
            funding = transfer(
                {"from_pubkey": public_key(payer), "to_pubkey": target, "lamports": step.value}
            )
            self.cluster.set_up([funding], payer, "the deployment's funds")
        return outcome

    def upload(self, step: Deploy) -> str | None:
        """Deploys without initialising. Gives the loader's objection, if it has one."""
        self.cluster.set_clock(step.clock)
        declared = step.artifact.details.get("programId")
        if self.cluster.needs_keys and (
            declared or any(map(step.artifact.details.get, ("accounts", "mints")))
        ):
            raise Inapplicable("a node needs the private keys of a prebuilt program's id and accounts")
        if declared in self.contracts:
            raise Inapplicable(f"two programs declare the id {declared}")
        program_id = self.book.program(step.name, Pubkey.from_string(declared) if declared else None)
        self.register(step, program_id)
        return self.cluster.deploy_program(
            step.name, program_id, step.artifact.code, self.signer(step.caller)
        )

    def register(self, step: Deploy | Upgrade, program_id: Pubkey) -> Program:
        """From now on the contract is taken to run that build."""
        capabilities = step.artifact.metadata.get("capabilities")  # A prebuilt program may have any.
        self._sees_balances |= capabilities is None or bool({ACCOUNTS, CPI} & set(capabilities))
        program = Program.of(step.artifact, program_id)
        self.contracts[str(program_id)] = Deployed(step.name, program, step.caller, step.artifact.code)
        if program.interface.issued:
            self.assets.note_issuer(step.name, program_id)
        return program

    def bindings(self, step: Deploy) -> list[Value]:
        """The initialiser's arguments, with a mint for each token's name."""
        interface = step.artifact.interface
        bound = {asset.bound_by for asset in interface.assets}
        return [
            str(self.assets.mints.get(str(arg), arg)) if param.name in bound else arg
            for param, arg in zip(interface.init_params, step.args, strict=True)
        ]

    def upgrade(self, step: Upgrade) -> Outcome:
        """New code runs only from the next slot, so a migration that fails takes a second swap to undo."""
        self.cluster.set_clock(step.clock)
        old, signer = self.contracts[str(self.book.programs[step.name])], self.signer(step.caller)
        if "migration" not in step.artifact.details:
            raise Inapplicable("the artifact was not built as an upgrade")
        if (swap := replace_code(self.cluster, old.program.id, step.artifact.code, signer)).lacks_authority:
            return Outcome(failure=failures.NOT_DEPLOYER)
        if swap.error is not None:
            return Outcome(fault=f"the loader refused the program: {loader.objection(swap)}")
        program = self.register(step, old.program.id)
        assert program.migration
        outcome = self.invoke(program, program.migration, step.args, step.caller)
        if outcome.failure is not None or outcome.fault is not None:
            self.contracts[str(program.id)] = old
            if (swap := replace_code(self.cluster, program.id, old.code, signer)).error is not None:
                return Outcome(
                    fault=f"the loader refused to take the old code back: {loader.objection(swap)}"
                )
        return outcome

    def create_asset(self, step: CreateAsset) -> Outcome:
        self.assets.create(step, self.mint_seed(step.name))
        return Outcome()

    def mint_seed(self, name: str) -> str:
        return hashlib.sha256(name.encode()).hexdigest()[:32]

    def transfer(self, step: Transfer) -> Outcome:
        return self.assets.transfer(step, self.signer(step.caller))

    def read_balance(self, step: ReadBalance) -> Outcome:
        return self.assets.read_balance(step)

    def call(self, step: Call) -> Outcome:
        if step.value:
            raise Inapplicable("Solana attaches no value to a call")
        self.cluster.set_clock(step.clock)
        program = self.program(step.to)
        method = program.interface.method(step.method)
        if method:
            return self.invoke(program, method, step.args, step.caller)
        raise Inapplicable(f"the IDL has no instruction `{step.method}`")

    def program(self, name: str) -> Program:
        return self.contracts[str(self.book.programs[name])].program

    def signer(self, actor: str) -> Keypair:
        signer = keypair(actor)
        if public_key(signer) != self.book.key(actor):
            raise Inapplicable(f"`{actor}` has no key to sign a Solana transaction with")
        self.cluster.fund(public_key(signer))
        return signer

    def invoke(self, program: Program, method: Method, args: Sequence[Value], caller: str) -> Outcome:
        signer = self.signer(caller)
        self._mints.welcome(_actors(caller, method, args), signer)
        accounts = self._accounts(program, method, args, signer)
        if read := program.instructions[method.name].get("read"):
            account = self.cluster.account(accounts.key(read["account"]))
            return field_views.answer(read, account, accounts, program.layouts, borsh(self.book))
        instruction = accounts.instruction()
        self._fund_actors()
        for address, creation in accounts.creations.items():
            self.cluster.set_up([creation], signer, str(address))
        paid: list[tuple[Pubkey, int]] = []
        moved: list[Movement] = []

        def attempt(instructions: Sequence[Instruction]) -> Receipt:
            writable = [each.pubkey for each in instructions[-1].accounts if each.is_writable]
            held = self.assets.balances(writable)
            # A program of ours changes a balance by itself only to refund rent.
            keys = writable if program.foreign else []
            before = {key: self.cluster.account(key) for key in keys}
            receipt = self.cluster.submit(instructions, signer, commit=not method.view)
            if receipt.error is None:
                moved.extend(self.assets.movements(held, self.assets.balances(writable)))
                paid.extend(payments.transferred(receipt.moves, self.book.programs.values()))
                if before and not method.view:
                    after = {key: self.cluster.account(key) for key in keys}
                    paid.extend(
                        payments.credited(instructions[-1], public_key(signer), receipt.moves, before, after)
                    )
            return receipt

        heap = max(contract.program.heap_bytes for contract in self.contracts.values())
        outcome = self.decoder.outcome(discovery.complete(instruction, attempt, heap)[1], program, method)
        named = tuple(Payment(self.book.name(to), amount) for to, amount in paid)
        return replace(outcome, payments=named, movements=tuple(moved))

    def _accounts(
        self, program: Program, method: Method | None, args: Sequence[Value], signer: Keypair
    ) -> Accounts:
        deployer = self.contracts[str(program.id)].deployer
        return program.accounts(
            method, args, Sender(public_key(signer), self.book, self.cluster.account, deployer)
        )

    def _fund_actors(self) -> None:
        for actor in self.book.actors if self._sees_balances else ():
            self.cluster.fund(actor)

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        program = self.book.programs[name]
        return read_storage(self.cluster.owned_by(program), program, layout_of(artifact), self.book)

    def address_id(self, name: str) -> bytes:
        return bytes(self.book.key(name))

    def snapshot(self) -> object:
        return dict(self.contracts), self.cluster.snapshot(), self._mints.state, self.assets.mints

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self.contracts.clear()
        self.contracts.update(snapshot[0])
        self.cluster.restore(snapshot[1])
        self._mints.state, self.assets.mints = snapshot[2:]

    def close(self) -> None:
        self.cluster.close()


def _actors(caller: str, method: Method, args: Sequence[Value]) -> Iterator[str]:
    yield caller
    for param, arg in zip(method.params, args, strict=True):
        yield from (str(value) for type_, value in leaves(param.type, arg) if type_ == t.ADDRESS)
