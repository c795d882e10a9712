"""A token that misbehaves. Nothing is credited that did not arrive, and no payout fails in silence."""

import pytest
from eth_abi.abi import encode

from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.codec import selector
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.protocol import (
    DEPLOYER,
    MAIN,
    Call,
    CreateAsset,
    Deploy,
    Movement,
    ReadBalance,
    Transfer,
)
from tests.evm.kit import answering, build, deploy, send_raw, solidity_artifact

HABITS = ["honest", "silent", "false", "false after moving", "idle", "fee", "generous", "thieving", "blind"]
TOKEN = """
pragma solidity ^0.8.0;

contract Token {
    enum Habit { Honest, Silent, False, FalseAfterMoving, Idle, Fee, Generous, Thieving, Blind }

    mapping(address => uint256) balances;
    mapping(address => mapping(address => uint256)) public allowance;
    Habit habit;
    address victim;
    bytes request;
    bytes public answer;

    constructor() { balances[msg.sender] = balances[address(this)] = 1000; }

    function behave(Habit chosen) external { habit = chosen; }

    function call_back(address target, bytes calldata data) external {
        (victim, request) = (target, data);
        allowance[address(this)][target] = 1000;
    }

    function balanceOf(address holder) external view returns (uint256) {
        require(habit != Habit.Blind || msg.sender.code.length == 0);
        return balances[holder];
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        require(amount == 0 || allowance[msg.sender][spender] == 0);
        allowance[msg.sender][spender] = amount;
        if (habit == Habit.Silent) assembly { stop() }
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        return move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }

    function move(address from, address to, uint256 amount) private returns (bool) {
        require(amount != 0);
        if (victim != address(0)) {
            address target = victim;
            victim = address(0);
            (, answer) = target.call(request);
        }
        if (habit == Habit.False || habit == Habit.Idle) return habit == Habit.Idle;
        if (habit == Habit.Thieving) (from, to) = (to, from);
        balances[from] -= amount;
        balances[to] += habit == Habit.Fee ? amount * 9 / 10 : habit == Habit.Generous ? 2 * amount : amount;
        if (habit == Habit.Silent) assembly { stop() }
        return habit != Habit.FalseAfterMoving;
    }
}
"""
CONTROLS = """
class Token(Contract):
    @entry
    def behave(self, habit: u8) -> None: ...

    @entry
    def call_back(self, target: Address, data: Bytes[Literal[100]]) -> None: ...

    @view
    def answer(self) -> Bytes[Literal[100]]:
        return b""
"""
TILL = """
class Till(Contract):
    usd: Asset
    share = Issued(name="Share", symbol="SHARE", decimals=0)

    def __init__(self, usd: Asset) -> None:
        self.usd = usd

    @entry
    def take(self, amount: Paid[Literal["usd"]]) -> u128:
        self.share.mint(caller(), amount)
        return amount

    @entry
    def pay(self, amount: u128) -> None:
        self.usd.send(caller(), amount)
        self.usd.send(caller(), amount)

    @view
    def held(self) -> u128:
        return self.usd.held()
"""


def till_with(habit, optimize=True, source=TILL):
    """It holds 200, and alice has 800 more."""
    chain = EvmChain(PyEvmMachine())
    token = Deploy(solidity_artifact(TOKEN, "Token", like=CONTROLS), name="usd")
    assert chain.create_asset(CreateAsset("usd", (("alice", 1000),), token=token)).fault is None
    deploy(chain, MAIN, build(source, optimize).artifact, "usd")
    assert chain.call(Call("take", (200,), "alice")).returns == 200
    chain.call(Call("behave", (HABITS.index(habit),), to="usd"))
    return chain


def said(outcome):
    return outcome.fault or outcome.failure or outcome.returns


def held_and_balance(chain):
    return chain.call(Call("held")).returns, chain.read_balance(ReadBalance("usd", MAIN)).returns


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    ("habit", "result", "held", "balance"),
    [
        ("honest", 100, 300, 300),
        ("silent", 100, 300, 300),
        ("false", "InsufficientFunds", 200, 200),
        ("false after moving", "InsufficientFunds", 200, 200),
        ("idle", 0, 200, 200),
        ("fee", 90, 290, 290),
        ("generous", 100, 300, 400),
        ("thieving", "InsufficientFunds", 200, 200),
        ("blind", "PeerFailed", 200, 200),
    ],
)
def test_only_what_arrived_is_credited(habit, result, held, balance, optimize):
    chain = till_with(habit, optimize)
    assert said(chain.call(Call("take", (100,), "alice"))) == result
    assert held_and_balance(chain) == (held, balance)
    assert chain.read_balance(ReadBalance(MAIN, "alice")).returns == held


@pytest.mark.parametrize(
    ("habit", "failure", "left"),
    [
        ("silent", None, 140),
        ("fee", None, 140),
        ("false", "PaymentFailed", 200),
        ("false after moving", "PaymentFailed", 200),
    ],
)
def test_a_payout_that_the_token_refuses_fails_the_call(habit, failure, left):
    chain = till_with(habit)
    assert said(chain.call(Call("pay", (30,), "bob"))) == failure
    assert held_and_balance(chain) == (left, left)


def test_movements_are_the_token_s_word_and_not_the_contract_s():
    moved = till_with("fee").call(Call("pay", (50,), "bob")).movements
    assert moved == (Movement("usd", "bob", 90), Movement("usd", MAIN, -100))


def test_a_token_that_refuses_zero_is_never_asked_to_move_it():
    chain = till_with("honest")
    assert [said(chain.call(Call(method, (0,), "alice"))) for method in ("take", "pay")] == [0, None]


def test_a_failed_call_leaves_no_allowance_in_the_way_of_the_next():
    chain = till_with("silent")
    results = [said(chain.call(Call("take", (amount,), "alice"))) for amount in (801, 800)]
    assert results == ["InsufficientFunds", 800]


def test_nothing_is_taken_without_an_approval():
    receipt = send_raw(till_with("honest"), selector("take(uint128)") + (1).to_bytes(32))
    assert (receipt.reverted, receipt.output) == (True, selector("InsufficientFunds()"))


def test_a_wallet_s_transfer_that_is_answered_false_has_failed():
    chain = till_with("false")
    assert said(chain.transfer(Transfer("usd", "bob", 801, "alice"))) == "InsufficientFunds"
    assert "refused a transfer" in chain.transfer(Transfer("usd", "bob", 800, "alice")).fault


@pytest.mark.parametrize(("method", "left"), [("take", 290), ("pay", 0)])
@pytest.mark.parametrize(
    "request_",
    [
        selector("take(uint128)") + encode(["uint128"], [100]),
        selector("pay(uint128)") + encode(["uint128"], [1]),
        selector("held()"),
        selector("totalSupply()"),
        selector("transfer(address,uint256)") + encode(["address", "uint256"], [b"\1" * 20, 0]),
    ],
    ids=["take", "pay", "held", "totalSupply", "transfer"],
)
def test_a_token_that_calls_back_is_turned_away(method, left, request_):
    chain = till_with("fee")
    chain.call(Call("call_back", (MAIN, request_), to="usd"))
    assert chain.call(Call(method, (100,), "alice")).failure is None
    assert chain.call(Call("answer", to="usd")).returns == selector("Reentered()")
    assert held_and_balance(chain) == (left, left)


def test_not_even_the_admin_upgrades_in_the_middle_of_a_call():
    chain = till_with("honest", source=TILL.replace("(Contract)", "(Contract, upgradeable=True)"))
    admin, till, token = map(chain.book.address, (DEPLOYER, MAIN, "usd"))
    chain.machine.transact(Transaction(admin, till, selector("changeAdmin(address)") + bytes(12) + token))
    upgrade = selector("upgradeToAndCall(address,bytes)") + encode(["address", "bytes"], [admin, b""])
    chain.call(Call("call_back", (MAIN, upgrade), to="usd"))
    assert said(chain.call(Call("take", (100,), "alice"))) == 100
    assert chain.call(Call("answer", to="usd")).returns == selector("Reentered()")


@pytest.mark.parametrize("answer", [None, b"", bytes(31)], ids=["no code", "nothing", "31 bytes"])
def test_what_tells_no_balance_cannot_be_bound(answer):
    chain = EvmChain(PyEvmMachine())
    if answer is not None:
        deploy(chain, "usd", answering(answer, like=build(CONTROLS).artifact))
    assert said(chain.deploy(Deploy(build(TILL).artifact, ("usd",)))) == "BadInput"


@pytest.mark.parametrize(("method", "failure"), [("take", "PeerFailed"), ("pay", "PaymentFailed")])
def test_a_token_that_has_lost_its_code_moves_nothing(method, failure):
    chain = till_with("honest")
    chain.machine.state.set_code(chain.book.address("usd"), b"")
    assert said(chain.call(Call(method, (1,), "alice"))) == failure
