"""The embedded executor: Agave's runtime, through LiteSVM, with mainnet's features."""

import struct
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Final

from solders import clock as sysvar
from solders.account import Account
from solders.address_lookup_table_account import ID as LOOKUP_TABLE_PROGRAM
from solders.address_lookup_table_account import AddressLookupTableAccount
from solders.instruction import CompiledInstruction, Instruction
from solders.keypair import Keypair
from solders.litesvm import LiteSVM
from solders.message import Message, MessageV0
from solders.pubkey import Pubkey
from solders.rent import Rent
from solders.signature import Signature
from solders.system_program import ID as SYSTEM_PROGRAM
from solders.transaction import VersionedTransaction
from solders.transaction_metadata import FailedTransactionMetadata, TransactionMetadata
from solders.transaction_status import TransactionErrorFieldless

from proofforge.compiler.contract.solana_keys import ACTOR_LAMPORTS, AddressBook, public_key
from proofforge.compiler.contract.solana_rent import LAMPORTS_PER_BYTE
from proofforge.harnesses.protocol import (
    MAIN,
    Clock,
    CreateAsset,
    Deploy,
    Executor,
    Inapplicable,
    deployments_in,
)
from proofforge.harnesses.solana.chain import SolanaChain
from proofforge.harnesses.solana.cluster import Cluster, Receipt
from proofforge.harnesses.solana.loader import AUTHORITY_AT, UPGRADEABLE_LOADER, data_address
from proofforge.harnesses.solana.payments import Move, move_of

MAX_TRANSACTION_BYTES: Final = 1_232
MAX_PROGRAM_BYTES: Final = (10 << 20) - 45
"""What an account can hold, less the loader's header."""
MAX_LOADED_BYTES: Final = 64 << 20

_LOADED_RECORD_BYTES: Final = 64
_LOOKUP_TABLE: Final = Pubkey(b"the harness's own lookup table..")
_TABLE_HEADER: Final = struct.Struct("<IQQB35x")
"""The kind of state, the slot of deactivation, the slot of the last extension, and the keys before that."""
_CHANGED_AT: Final = struct.Struct("<4xQ")
"""The slot of a program's last change, in its data account."""
_NO_ACCOUNT: Final = Account(0, b"", SYSTEM_PROGRAM)
_SIGNATURES: Final = [Signature.default()]


class LiteSvmExecutor(Executor):
    def version(self) -> str:
        return f"LiteSVM in solders {version('solders')}"

    def address_id(self, name: str, deployments: Sequence[Deploy | CreateAsset]) -> bytes:
        book = AddressBook()
        for step in deployments_in(deployments):
            declared = step.artifact.details.get("programId")
            book.program(step.name, Pubkey.from_string(declared) if declared else None)
        return bytes(book.key(name))

    def start(self, contracts: Sequence[str] = (MAIN,)) -> SolanaChain:
        return SolanaChain(LiteSvmCluster(), contracts)


class LiteSvmCluster(Cluster):
    """Signatures are neither made nor checked. Who counts as a signer is in the message, as on a node."""

    needs_keys = False

    def __init__(self) -> None:
        self.svm = LiteSVM().with_mainnet_features().with_sigverify(False).with_transaction_history(0)
        self.svm.set_rent(Rent(LAMPORTS_PER_BYTE, 1.0, 50))
        self._blockhash = self.svm.latest_blockhash()
        self._clock: Clock | None = None
        self._funded: set[Pubkey] = set()
        self._originals: dict[Pubkey, Account] = {}
        self._code_bytes: dict[Pubkey, int] = {}
        self._changed: set[Pubkey] = set()
        self._table: list[Pubkey] = []

    def fund(self, account: Pubkey) -> None:
        if account not in self._funded:
            self._funded.add(account)
            self._track(account)
            balance = self.svm.get_balance(account) or 0
            self.svm.set_account(account, Account(ACTOR_LAMPORTS + balance, b"", SYSTEM_PROGRAM))

    def set_clock(self, clock: Clock) -> None:
        if clock != self._clock:
            if clock.time >= 1 << 63:
                raise Inapplicable("Solana's clock is a signed 64-bit number")
            self._clock = clock
            self.svm.set_clock(sysvar.Clock(clock.height, 0, 0, 0, clock.time))

    def deploy_program(self, name: str, program_id: Pubkey, elf: bytes, authority: Keypair) -> str | None:
        if len(elf) > MAX_PROGRAM_BYTES:
            return f"it takes {len(elf):,} bytes, and a program may take {MAX_PROGRAM_BYTES:,}"
        try:
            self.svm.add_program_with_loader(program_id, elf, UPGRADEABLE_LOADER)
        except Exception as error:  # solders does not export the class that it raises
            return str(error)
        address = data_address(program_id)
        stored = self.svm.get_account(address)
        assert stored
        self._code_bytes[program_id] = _LOADED_RECORD_BYTES + len(stored.data)
        data = (
            stored.data[:AUTHORITY_AT] + b"\1" + bytes(authority.pubkey()) + stored.data[AUTHORITY_AT + 33 :]
        )
        self.svm.set_account(address, Account(stored.lamports, data, UPGRADEABLE_LOADER))
        return None

    def submit(self, instructions: Sequence[Instruction], payer: Keypair, commit: bool) -> Receipt:
        transaction = self._transaction(instructions, public_key(payer))
        if (size := len(bytes(transaction))) > MAX_TRANSACTION_BYTES:
            return Receipt((), 0, f"the transaction takes {size:,} bytes of {MAX_TRANSACTION_BYTES:,}")
        if self._loaded_bytes(instructions) > MAX_LOADED_BYTES:
            return Receipt((), 0, TransactionErrorFieldless.MaxLoadedAccountsDataSizeExceeded)
        if commit:
            for account in (each for instruction in instructions for each in instruction.accounts):
                if account.is_writable:
                    self._track(account.pubkey)
        result = (self.svm.send_transaction if commit else self.svm.simulate_transaction)(transaction)
        meta = result if isinstance(result, TransactionMetadata) else result.meta()
        error = result.err() if isinstance(result, FailedTransactionMetadata) else None
        returned = meta.return_data()
        inner = [each.instruction() for listed in meta.inner_instructions() for each in listed]
        moves = () if error else tuple(self._moves(inner, transaction))
        return Receipt(
            meta.logs(),
            meta.compute_units_consumed(),
            error,
            (returned.program_id, returned.data),
            moves,
            [each.data for each in inner],
        )

    def change_program(self, program: Pubkey, instruction: Instruction, payer: Keypair) -> Receipt:
        """The loader sees the slot after the last change. Contracts go on seeing the scenario's."""
        now = self.svm.get_clock()
        self.svm.warp_to_slot(_CHANGED_AT.unpack_from(self.account(data_address(program)).data)[0] + 1)
        receipt = self.submit([instruction], payer, commit=True)
        self.svm.set_clock(now)
        self._changed.add(program)
        self._reload(program)
        return receipt

    def _reload(self, program: Pubkey) -> None:
        """LiteSVM reads a program's code when its account is set."""
        self.svm.set_account(program, self.account(program))
        self._code_bytes[program] = _LOADED_RECORD_BYTES + len(self.account(data_address(program)).data)

    def rent(self, size: int) -> int:
        return self.svm.minimum_balance_for_rent_exemption(size)

    def account(self, key: Pubkey) -> Account:
        return self.svm.get_account(key) or _NO_ACCOUNT

    def owned_by(self, program: Pubkey) -> dict[Pubkey, bytes]:
        return {key: each.data for key, each in self.svm.get_program_accounts(program) if each.lamports}

    def snapshot(self) -> object:
        return set(self._funded), {key: self.svm.get_account(key) or _NO_ACCOUNT for key in self._originals}

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self._funded = set(snapshot[0])
        for key, account in (self._originals | snapshot[1]).items():
            if not account.executable:
                self.svm.set_account(key, account)
        for program in self._changed:
            self._reload(program)

    def _loaded_bytes(self, instructions: Sequence[Instruction]) -> int:
        """LiteSVM does not count them. A program's account brings its code with it."""
        keys = {key for each in instructions for key in (each.program_id, *(a.pubkey for a in each.accounts))}
        sizes = (len(self.account(key).data) + self._code_bytes.get(key, 0) for key in keys)
        return sum(sizes) + _LOADED_RECORD_BYTES * len(keys)

    def _moves(
        self, inner: Sequence[CompiledInstruction], transaction: VersionedTransaction
    ) -> Iterator[Move]:
        if inner:
            message = transaction.message
            keys = message.account_keys
            for lookup in message.address_table_lookups if isinstance(message, MessageV0) else ():
                keys += (self._table[at] for at in (*lookup.writable_indexes, *lookup.readonly_indexes))
            for each in inner:
                is_system = keys[each.program_id_index] == SYSTEM_PROGRAM
                if is_system and (move := move_of(each.data, [keys[at] for at in each.accounts])):
                    yield move

    def _track(self, key: Pubkey) -> None:
        """LiteSVM takes no snapshots, so the accounts that may change are listed here."""
        if key not in self._originals:
            self._originals[key] = self.svm.get_account(key) or _NO_ACCOUNT

    def _transaction(self, instructions: Sequence[Instruction], payer: Pubkey) -> VersionedTransaction:
        message = Message.new_with_blockhash(instructions, payer, self._blockhash)
        signatures = _SIGNATURES * message.header.num_required_signatures
        transaction = VersionedTransaction.populate(message, signatures)
        if len(bytes(transaction)) <= MAX_TRANSACTION_BYTES:
            return transaction
        # A client would fill a lookup table and wait a slot. Here it is written, so that the clock stays put.
        keys = self._table = message.account_keys
        data = _TABLE_HEADER.pack(1, 2**64 - 1, 0, len(keys)) + b"".join(map(bytes, keys))
        self.svm.set_account(_LOOKUP_TABLE, Account(ACTOR_LAMPORTS, data, LOOKUP_TABLE_PROGRAM))
        table = AddressLookupTableAccount(_LOOKUP_TABLE, keys)
        return VersionedTransaction.populate(
            MessageV0.try_compile(payer, instructions, [table], self._blockhash), signatures
        )
