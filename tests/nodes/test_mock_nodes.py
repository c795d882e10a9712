"""The executors whose nodes CI lacks, through their real client libraries, against mock nodes."""

from contextlib import closing
from dataclasses import replace

import pytest
from aptos_sdk.account import Account
from aptos_sdk.async_client import ApiError
from near.errors import RpcError
from near.keys import generate_key
from near.testing import sandbox_signer
from solders.keypair import Keypair
from solders.signature import Signature
from solders.system_program import transfer
from solders.transaction import VersionedTransaction

from proofforge.compiler.build import pipeline
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.near import vm
from proofforge.harnesses.nodes.aptos.chain import failure_of
from proofforge.harnesses.nodes.aptos.client import Rest
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.near import client as near
from proofforge.harnesses.nodes.near.receipts import read_view
from proofforge.harnesses.nodes.solana import client as solana
from proofforge.harnesses.protocol import Call, Deploy, Inapplicable
from tests.nodes.running import assert_passes, prepared

TARGETS = {"solana-test-validator": "solana", "near-sandbox": "near", "aptos-localnet": "aptos"}
SHARED = ["counter", "token", "failure_names", "address_ids"]
OWN = {
    "solana-test-validator": ["relay", "peer_failures", "solana_vault", "peers_token", "governed_vault"],
    "near-sandbox": ["payments", "near_promises"],
    "aptos-localnet": ["aggregates", "optionals"],
}


@pytest.mark.parametrize(("name", "case"), [(name, case) for name in TARGETS for case in SHARED + OWN[name]])
def test_traces_equal_the_reference(node, name, case):
    assert_passes(node(name), case, TARGETS[name])


@pytest.mark.parametrize("name", TARGETS)
def test_a_contract_that_reads_the_clock_is_inapplicable(node, name):
    with pytest.raises(Inapplicable, match=f"the clock of {name} cannot be set, and the contract reads it"):
        node(name).run(prepared("vault", TARGETS[name])[1])


@pytest.mark.parametrize("name", TARGETS)
def test_broken_code_is_a_fault_that_carries_the_log(node, name):
    deploy, *calls = prepared("token", TARGETS[name])[1]
    artifact = deploy.artifact
    broken = replace(artifact, files={**artifact.files, artifact.primary: artifact.code[:200]})
    [outcome] = node(name).run([replace(deploy, artifact=broken), *calls])
    assert f"the log of {name} ends:\n  the mock node is listening" in outcome.fault


def test_near_cannot_attach_more_than_an_actor_has(node):
    deploy = prepared("counter", "near")[1][0]
    with pytest.raises(Inapplicable, match="500 NEAR"):
        node("near-sandbox").run([deploy, Call("increment", value=501 * 10**24)])


def test_solana_checks_signatures(node):
    payer = Keypair()
    gift = transfer({"from_pubkey": payer.pubkey(), "to_pubkey": payer.pubkey(), "lamports": 1})
    with closing(solana.Rpc(node("solana-test-validator").node.url())) as rpc:
        message = solana.sign([gift], [payer], rpc.blockhash()).message
        with pytest.raises(NodeError, match=r"(?i)signature.?verification"):
            rpc.commit(VersionedTransaction.populate(message, [Signature.new_unique()]))


def test_near_checks_signatures(node):
    forger = sandbox_signer()
    forger.key_pair.sign = generate_key().sign
    rpc = near.Rpc(node("near-sandbox").node.url(), forger)
    with rpc.client, pytest.raises(RpcError) as refusal:
        rpc.transact("sandbox", "forged.sandbox", rpc.new_account(1))
    assert "InvalidSignature" in str(refusal.value.data)


def test_aptos_checks_signatures(node):
    forger = Account.generate()
    forger.private_key.sign = Account.generate().private_key.sign
    with (
        closing(Rest(node("aptos-localnet").node.url())) as rest,
        pytest.raises(ApiError, match="INVALID_SIGNATURE"),
    ):
        rest.transact(forger, "0x1::object_code_deployment", "publish", [])


@pytest.mark.parametrize(
    ("error", "failure"),
    [
        (r'HostError(GuestPanic { panic_msg: "a \"b\" \\n\n\u{200b}é" })', vm.Panic('a "b" \\n\n\u200bé')),
        ('FunctionCallError(HostError(GuestPanic { panic_msg: "Old" }))', vm.Panic("Old")),
        ("MethodResolveError(MethodNotFound)", vm.MethodNotFound()),
        ("WasmTrap(Unreachable)", vm.Aborted("WasmTrap(Unreachable)")),
    ],
)
def test_the_errors_of_near_views(error, failure):
    assert read_view("a.near", {"error": error}).result == failure


@pytest.mark.parametrize(
    ("status", "failure"),
    [
        ("Move abort in 0xa1::counter: 0x3", "DivisionByZero"),
        ("Move abort in 0xa1::counter_runtime: E_BAD_INPUT(0x7): ", "BadInput"),
        ("Execution failed in 0xa1::counter::add at code offset 9", "Overflow"),
        (
            'PartialVMError with status ABORTED with sub status 4 and message "0xa1::counter::get"',
            "OutOfBounds",
        ),
        ("Move abort in 0x1::table: 0x3", None),
        ("Execution failed in 0x1::vector::borrow at code offset 0", None),
        ("Move abort in 0xa1::counter: 0x3e7", None),
        ("Out of gas", None),
    ],
)
def test_the_statuses_of_aptos(status, failure):
    outcome = failure_of(MoveAbi(prepared("counter", "aptos")[1][0].artifact, Accounts()), status, None)
    assert (outcome.failure, outcome.fault) == (failure, None if failure else status)


def test_solana_lists_many_accounts_in_a_lookup_table(node, tmp_path):
    """Forty keys of 32 bytes are more than a transaction's 1,232."""
    source = tmp_path / "spread.py"
    source.write_text(
        "from proofforge import Contract, Map, entry, u64\n"
        "class Spread(Contract):\n"
        "    cells: Map[u64, u64]\n"
        "    @entry\n"
        "    def bump(self) -> u64:\n"
        "        self.cells[7] += 5\n"
        "        total = 0\n"
        "        for i in range(40):\n"
        "            total += self.cells[i]\n"
        "        return total\n"
    )
    artifact = pipeline.build(pipeline.load_contract(source), "solana").artifact
    trace = node("solana-test-validator").run([Deploy(artifact), Call("bump"), Call("bump")])
    assert [(each.returns, each.fault) for each in trace] == [(None, None), (5, None), (10, None)]
