"""A cluster behind an RPC endpoint. A transaction is simulated first, and sent only if it would succeed."""

from collections.abc import Callable, Sequence
from typing import Final

from solders import system_program
from solders.account import Account
from solders.address_lookup_table_account import LOOKUP_TABLE_MAX_ADDRESSES, AddressLookupTableAccount
from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey
from solders.transaction import VersionedTransaction

from proofforge.compiler.contract.solana_keys import ACTOR_LAMPORTS
from proofforge.harnesses.nodes.solana.client import Rpc, sign
from proofforge.harnesses.protocol import Clock, Deploy
from proofforge.harnesses.solana import loader
from proofforge.harnesses.solana.chain import SolanaChain
from proofforge.harnesses.solana.cluster import Cluster, Receipt
from proofforge.harnesses.solana.litesvm import MAX_TRANSACTION_BYTES

_KEYS_PER_EXTENSION: Final = 24


class RpcCluster(Cluster):
    """`bank` pays for programs, lookup tables and actors. `program_key` gives the key of a contract's id."""

    def __init__(self, rpc: Rpc, bank: Keypair, program_key: Callable[[str], Keypair]) -> None:
        self.rpc = rpc
        self.program_key = program_key
        self._bank = bank
        self._funded: set[Pubkey] = set()
        self._table: AddressLookupTableAccount | None = None
        self._table_authority = bank

    def fund(self, account: Pubkey) -> None:
        if account not in self._funded:
            self._funded.add(account)
            if (balance := self.rpc.balance(account)) < ACTOR_LAMPORTS // 2:
                gift = system_program.TransferParams(
                    from_pubkey=self._bank.pubkey(), to_pubkey=account, lamports=ACTOR_LAMPORTS - balance
                )
                self.rpc.carry_out([[system_program.transfer(gift)]], [self._bank])

    def set_clock(self, clock: Clock) -> None:
        """A node keeps its own time, and its executor takes no contract that would notice."""

    def deploy_program(self, name: str, program_id: Pubkey, elf: bytes, authority: Keypair) -> str | None:
        rpc, buffer_key = self.rpc, Keypair()
        signers = [self._bank, authority, buffer_key, self.program_key(name)]
        payer, owner, buffer = self._bank.pubkey(), authority.pubkey(), buffer_key.pubkey()
        # The loader hands the buffer's rent on to the program's data, so it is paid only once.
        rent, program_rent = (
            rpc.rent(loader.PROGRAM_DATA_HEADER_BYTES + len(elf)),
            rpc.rent(loader.PROGRAM_BYTES),
        )
        create = loader.create_account(payer, buffer, loader.BUFFER_HEADER_BYTES + len(elf), rent)
        rpc.carry_out([[*create, loader.initialize_buffer(buffer, owner)]], signers)
        rpc.carry_out([[write] for write in loader.writes(buffer, owner, elf)], signers)
        finish = [
            *loader.create_account(payer, program_id, loader.PROGRAM_BYTES, program_rent),
            loader.deploy(payer, program_id, buffer, owner, len(elf)),
        ]
        receipt = self._attempt(sign(finish, signers, rpc.blockhash()), commit=True)
        if receipt.error is not None:
            rpc.carry_out([[loader.close_buffer(buffer, payer, owner)]], signers)
            return loader.objection(receipt)
        rpc.next_slot()
        return None

    def submit(self, instructions: Sequence[Instruction], payer: Keypair, commit: bool) -> Receipt:
        transaction = sign(instructions, [payer], self.rpc.blockhash())
        if len(bytes(transaction)) > MAX_TRANSACTION_BYTES:
            table = self._table_with(transaction.message.account_keys)
            transaction = sign(instructions, [payer], self.rpc.blockhash(), table)
        if (size := len(bytes(transaction))) > MAX_TRANSACTION_BYTES:
            return Receipt((), 0, f"the transaction takes {size:,} bytes of {MAX_TRANSACTION_BYTES:,}")
        return self._attempt(transaction, commit)

    def change_program(self, program: Pubkey, instruction: Instruction, payer: Keypair) -> Receipt:
        receipt = self.submit([instruction], payer, commit=True)
        self.rpc.next_slot()
        return receipt

    def account(self, key: Pubkey) -> Account:
        return self.rpc.account(key) or Account.default()

    def rent(self, size: int) -> int:
        return self.rpc.rent(size)

    def _attempt(self, transaction: VersionedTransaction, commit: bool) -> Receipt:
        receipt = self.rpc.simulate(transaction)
        if receipt.error is None and commit:
            self.rpc.commit(transaction)
        return receipt

    def _table_with(self, keys: Sequence[Pubkey]) -> AddressLookupTableAccount:
        """Accounts are discovered one at a time, so the last table is extended while it has room."""
        payer = self._bank.pubkey()
        if self._table is None or len({*self._table.addresses, *keys}) > LOOKUP_TABLE_MAX_ADDRESSES:
            self._table_authority = Keypair()
            create, address = system_program.create_lookup_table(
                system_program.CreateLookupTableParams(
                    authority_address=self._table_authority.pubkey(),
                    payer_address=payer,
                    recent_slot=self.rpc.slot(final=True),
                )
            )
            self.rpc.carry_out([[create]], [self._bank, self._table_authority])
            self._table = AddressLookupTableAccount(address, [])
        table = self._table
        missing = [key for key in keys if key not in table.addresses]
        for at in range(0, len(missing), _KEYS_PER_EXTENSION):
            extend = system_program.extend_lookup_table(
                system_program.ExtendLookupTableParams(
                    payer_address=payer,
                    lookup_table_address=table.key,
                    authority_address=self._table_authority.pubkey(),
                    new_addresses=missing[at : at + _KEYS_PER_EXTENSION],
                )
            )
            self.rpc.carry_out([[extend]], [self._bank, self._table_authority])
        if missing:
            self._table = AddressLookupTableAccount(table.key, [*table.addresses, *missing])
            self.rpc.next_slot()
        return self._table

    def close(self) -> None:
        self.rpc.close()


class RpcChain(SolanaChain):
    """A contract's program id is the cluster's choice."""

    cluster: RpcCluster

    def place(self, name: str) -> None:
        self.book.program(name, self.cluster.program_key(name).pubkey())

    def mint_seed(self, name: str) -> str:
        return super().mint_seed(str(self.cluster.program_key(name).pubkey()))

    def upload(self, step: Deploy) -> str | None:
        self.place(step.name)
        return super().upload(step)
