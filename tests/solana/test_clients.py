"""What a client gets: the IDL, the discovery of accounts, and snapshots of the executor."""

import hashlib
import json

from solders.pubkey import Pubkey

from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call
from proofforge.harnesses.solana import discovery
from tests.solana.contracts import build, started

SOURCE = """
class Settled(Event):
    amount: u64

class Ledger(Contract):
    payee: Address
    owed: Map[Address, Map[u16, u64]]

    @entry
    def appoint(self, payee: Address) -> None:
        self.payee = payee

    @entry
    def borrow(self, term: u16, amount: u64) -> None:
        assert amount > 0, "Nothing \\"owed\\""
        self.owed[caller()][term] += amount
        emit(Settled(amount))

    @entry
    def reward(self) -> u64:
        self.owed[self.payee][0] += 1
        return self.owed[self.payee][0]

    @view
    def initialize(self, signer: solana.Account) -> u64:
        return solana.data_length(signer)
"""


def anchor_tag(text):
    return list(hashlib.sha256(text.encode()).digest()[:8])


def idl_of(**settings):
    return json.loads(build(SOURCE, **settings).artifact.files["idl.json"])


def test_the_idl_derives_entries_from_the_caller_and_the_arguments():
    idl = idl_of()
    [borrow] = (instruction for instruction in idl["instructions"] if instruction["name"] == "borrow")
    assert borrow["discriminator"] == anchor_tag("global:borrow")
    assert [(a["name"], a.get("writable", False), a.get("signer", False)) for a in borrow["accounts"]] == [
        ("state", False, False),
        ("caller", True, True),
        ("owed_caller_term", True, False),
        ("system_program", False, False),
    ]
    assert borrow["accounts"][2]["pda"]["seeds"] == [
        {"kind": "const", "value": anchor_tag("account:owed_entry")},
        {"kind": "account", "path": "caller"},
        {"kind": "arg", "path": "term"},
    ]
    assert idl["events"] == [{"name": "Settled", "discriminator": anchor_tag("event:Settled")}]
    assert {"code": 6100, "name": "NothingOwed", "msg": 'Nothing "owed"'} in idl["errors"]


def test_the_idl_is_the_same_at_both_levels_and_renders_the_options():
    assert idl_of(optimize=False) == idl_of()
    key = str(Pubkey(bytes(range(32))))
    idl = idl_of(program_id=key, allocator__heap_size=65_536)
    assert (idl["address"], idl["metadata"]["allocator"]["heapBytes"]) == (key, 65_536)


def test_a_method_may_take_the_initialisers_name():
    assert build(SOURCE).artifact.details["initializer"] == "initialize2"
    assert started(SOURCE).call(Call("initialize", (MAIN,))).returns == 8 + 1 + 32


def test_an_entry_whose_key_is_in_the_state_is_found_from_the_logs():
    chain = started(SOURCE)
    chain.call(Call("appoint", ("bob",)))
    program, payer = chain.program(MAIN), chain.signer(DEPLOYER)
    instruction = program.instruction(program.interface.method("reward"), (), payer.pubkey(), chain.book)
    seeds = [bytes(anchor_tag("account:owed_entry")), bytes(chain.book.key("bob")), bytes(2)]
    entry = Pubkey.find_program_address(seeds, program.id)[0]
    refused = chain.cluster.submit([instruction], payer, commit=False)
    assert program.errors[refused.custom_code] == "MissingAccount"
    assert refused.logs[1:3] == ["Program log: MissingAccount: writable", f"Program log: {entry}"]
    [completed], receipt = discovery.complete(
        instruction, lambda tried: chain.cluster.submit(tried, payer, False)
    )
    assert (completed.accounts[-1].pubkey, receipt.error) == (entry, None)


def test_a_snapshot_can_be_restored_in_any_order():
    chain = started(SOURCE)
    empty = chain.snapshot()
    assert [chain.call(Call("reward", caller="carol")).returns for _ in range(2)] == [1, 2]
    later = chain.snapshot()
    for snapshot, next_reward in ((empty, 1), (later, 3), (empty, 1), (empty, 1)):
        chain.restore(snapshot)
        assert chain.call(Call("reward", caller="carol")).returns == next_reward
