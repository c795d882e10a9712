"""While an issuer calls a peer, its token's `transfer` runs, and nothing else of it does."""

import pytest

from proofforge.compiler.build import pipeline
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.protocol import MAIN, Call, Movement
from tests.evm.kit import build, deploy, solidity_artifact

ISSUER = """
class Peer(Interface):
    @entry
    def act(self, to: Address) -> None:
        raise NotImplementedError

class Issuer(Contract):
    own = Issued(name="Own", symbol="OWN", decimals=0)

    @entry
    def run(self, peer: Address) -> None:
        for _ in range(2):
            self.own.mint(peer, 5)
            Peer(peer).act(caller())
"""
PEER = """
pragma solidity ^0.8.0;

contract Peer {
    function act(address to) external {
        require(runs(abi.encodeWithSignature("transfer(address,uint256)", to, 5)));
        require(!runs(abi.encodeWithSignature("totalSupply()")));
        require(!runs(abi.encodeWithSignature("approve(address,uint256)", to, 1)));
    }

    function runs(bytes memory request) private returns (bool ran) {
        (ran, ) = msg.sender.call(request);
    }
}
"""
SHAPE = "class Peer(Contract):\n    @entry\n    def act(self, to: Address) -> None: ...\n"


@pytest.mark.parametrize("optimize", [False, True])
def test_a_transfer_between_two_mints_is_not_undone_and_leaves_the_lock_set(optimize):
    chain, built = EvmChain(PyEvmMachine()), build(ISSUER, optimize)
    deploy(chain, "peer", solidity_artifact(PEER, "Peer", like=SHAPE))
    deploy(chain, MAIN, built.artifact)
    outcome = chain.call(Call("run", ("peer",), "alice"))
    assert (outcome.failure, outcome.fault) == (None, None)
    assert outcome.movements == (Movement(MAIN, "alice", 10),)
    assert outcome.cost - outcome.peer_cost <= pipeline.cost_bounds(built)["run"].total


@pytest.mark.parametrize(("kind", "stays"), [("entry", True), ("view", False)])
def test_no_pass_can_carry_a_balance_past_a_peer_s_entry(kind, stays):
    module = build(ISSUER.replace("@entry", f"@{kind}", 1).replace("-> None", "-> bool", 1)).module
    assert ("token_mint.0" in module.functions_by_name()) == stays
