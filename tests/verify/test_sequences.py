"""Refutations that need a call many times over, or a peer's answers, and the scenarios that replay them."""

import json
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from proofforge.compiler.claims.prover import Effort
from tests.verify.support import counterexample, endings, source_of, verified

COUNTER = """
    @invariant(lambda self: CLAIM)
    class Counter(Contract):
        owner: Address
        is_open: bool
        n: u64
        other: u64
        last: u64
        counts: Map[Address, u64]

        def __init__(self) -> None:
            self.owner = caller()

        @entry
        def open(self, code: u64) -> None:
            assert caller() == self.owner and code == 86_753
            self.is_open = True

        @entry
        def step(self, by: u64) -> None:
            BODY

        @entry
        def follow(self) -> None:
            self.other += 1

        @view
        def count(self) -> u64:
            return self.n
"""
SERIES = {
    "ten": ("self.n < 10", "self.n += 1", {"step": 10}),
    "fifty": ("self.n != 50", "self.n += 1", {"step": 50}),
    "a thousand": ("self.n <= 1_000", "self.n += 1", {"step": 1_001}),
    "after a key": ("self.n < 50", "assert self.is_open; self.n += 1", {"open": 1, "step": 50}),
    "by an argument": ("self.n < 150", "assert by <= 3; self.n += by", {"step": 50}),
    "two counters": ("self.n < 20 or self.other < 30", "self.n += 1", {"step": 20, "follow": 30}),
    "in a map": ("self.counts[self.owner] < 40", "self.counts[caller()] += 1", {"step": 40}),
    "in a total": ("total(self.counts) < 40", "self.counts[caller()] += 1", {"step": 40}),
    "with a pause": (
        "self.n < 30",
        "assert block_time() >= self.last + 3_600; self.last = block_time(); self.n += 1",
        {"step": 30},
    ),
}


def counter(claim, body):
    return COUNTER.replace("CLAIM", claim).replace("BODY", body)


def calls_made(example):
    return Counter(step.function for step in example.steps[1:])


def refutation(cli, text):
    Path("mine.py").write_text(source_of(text), encoding="utf-8")
    answer = cli("verify", "mine.py", "--json")
    assert answer.status == 1
    obligations = json.loads(answer.out)["claims"][0]["obligations"]
    return next(each["counterexample"] for each in obligations if "counterexample" in each)


def statuses(cli, example, *targets):
    chosen = (word for target in targets for word in ("-t", target))
    return sorted(endings(cli("run", example["scenario"], "--strict", "--json", *chosen)))


@pytest.mark.parametrize("name", SERIES)
def test_the_solver_finds_a_long_series_of_calls(name):
    claim, body, fewest = SERIES[name]
    assert calls_made(counterexample(verified(counter(claim, body)).verdicts[0])) == fewest


def test_a_series_that_grows_unevenly_is_found_by_trying():
    [verdict] = verified(counter("self.n < 2**40", "self.n = 2 * self.n + 1"), Effort(calls=1)).verdicts
    assert calls_made(counterexample(verdict)) == {"step": 41}


def test_a_state_past_the_longest_series_may_be_unreachable():
    [verdict] = verified(counter("self.n < 5_000", "self.n += 1"), Effort(calls=1)).verdicts
    assert (verdict.grade, counterexample(verdict).steps) == ("refuted", ())
    assert "may be unreachable" in verdict.note


def test_a_series_is_one_line_and_one_step_that_replays_on_every_chain(cli):
    example = refutation(cli, counter(*SERIES["with a pause"][:2]))
    assert len(example["calls"]) == 3
    assert ", 29 times " in example["calls"][1]
    steps = tomllib.loads(Path(example["scenario"]).read_text())["step"]
    assert sum(step.get("repeat", 1) for step in steps if step["call"] == "step") == 30
    assert len(steps) <= 3
    assert statuses(cli, example) == ["claim"] * 6


CLIENT = """
    class Side(Enum):
        BUY = 0
        SELL = 1

    class Quote(Struct):
        side: Side
        prices: Array[u64, Literal[2]]
        maker: Address

    class Market(Interface):
        @view
        def price(self, of: u64) -> u64:
            raise NotImplementedError

        @view(name="bestQuote")
        def quote(self, side: Side, note: String[Literal[4]]) -> Quote:
            raise NotImplementedError

        @view
        def best(self, near: i64 | None, among: List[i8, Literal[2]]) -> Quote | None:
            raise NotImplementedError

        def fills(self) -> List[i64, Literal[3]]:
            raise NotImplementedError

        def trade(self, amount: u64) -> None:
            raise NotImplementedError

        def take(self) -> u64:
            raise NotImplementedError

    @invariant(lambda self: self.seen != 777)
    class Client(Contract):
        market: Address
        seen: u64

        def __init__(self, market: Address) -> None:
            self.market = market
            OPENING

        @entry
        def act(self, other: Address) -> None:
            BODY

        @view
        def last(self) -> u64:
            return self.seen
"""
MARKET = "Market(self.market)"
ANSWERS = {
    "a view": f"self.seen = {MARKET}.price(1)",
    "by arguments": f"a = {MARKET}.price(1); assert a > 0; self.seen = {MARKET}.price(2) - a",
    "around an entry": f"a = {MARKET}.price(1); {MARKET}.trade(5); self.seen = {MARKET}.price(1) - a",
    "an entry twice": f"a = {MARKET}.take(); self.seen = {MARKET}.take() - a",
    "two peers": f"self.seen = {MARKET}.price(1) - Market(other).price(1)",
    "call after call": f"a = {MARKET}.price(1); assert a == self.seen + 259; self.seen = a",
    "a series": f"a = {MARKET}.take(); assert a <= 37; self.seen += a",
    "a struct": f'q = {MARKET}.quote(Side.SELL, "x"); assert q.side is Side.SELL and q.maker == caller(); '
    "self.seen = q.prices[1]",
    "an optional struct": f"q = {MARKET}.best(None, [-1]); r = {MARKET}.best(-2, []); "
    "assert q is None and r is not None; self.seen = r.prices[0]",
    "a list": f"fills = {MARKET}.fills(); assert len(fills) == 2; self.seen = u64(-fills[1])",
}


def client(body="pass", opening="pass"):
    return CLIENT.replace("BODY", body).replace("OPENING", opening)


@pytest.mark.parametrize("name", [*ANSWERS, "at deployment"])
def test_a_scripted_peer_gives_the_answers_that_break_the_claim(name, cli):
    text = client(ANSWERS[name]) if name in ANSWERS else client(opening=ANSWERS["by arguments"])
    example = refutation(cli, text)
    assert statuses(cli, example, "evm", "solana", "near") == ["claim", "claim", "rejected"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"self.seen = {MARKET}.price(1) - {MARKET}.price(1)", "`price` would have to change its answer"),
        ("self.seen = Market(caller()).take()", "would have to be a peer and a caller at once"),
    ],
)
def test_answers_that_no_scripted_peer_can_give_are_shown_with_the_reason(body, reason, cli):
    example = refutation(cli, client(body))
    assert (example["reachable"], "scenario" in example) == (True, False)
    assert reason in example["whyNoScenario"]
    assert reason in cli("verify", "mine.py").out
    assert not Path("counterexamples").exists()


SIGNED_TIPS = """
    from proofforge import address_id, recover_signer

    @invariant(lambda self: self.tips[7, -1] <= 1)
    class Jar(Contract):
        guardian: Hash
        tips: Map[tuple[u8, i8], u8]

        def __init__(self, guardian: Hash) -> None:
            self.guardian = guardian

        @entry
        def tip(self, row: u8, column: i8, note: Hash | None, signature: Bytes[Literal[65]]) -> u8:
            assert NOTED
            message = row.to_bytes(1, "big") + column.to_bytes(1, "big", signed=True)
            assert recover_signer(message, signature) == self.guardian
            self.tips[row, column] += 1
            return self.tips[row, column]
"""


def test_a_replayed_signature_is_a_real_one(cli):
    example = refutation(cli, SIGNED_TIPS.replace("NOTED", "note is None"))
    last = tomllib.loads(Path(example["scenario"]).read_text())["step"][-1]
    assert last["args"]["column"] == -1
    assert "tips[7, -1]" in cli("verify", "mine.py").out
    assert statuses(cli, example, "evm", "near") == ["claim", "claim"]


def test_calls_that_hold_an_id_are_shown_and_not_written(cli):
    example = refutation(cli, SIGNED_TIPS.replace("NOTED", "note == address_id(caller())"))
    assert (example["reachable"], "scenario" in example) == (True, False)
    assert "`address_id`" in example["whyNoScenario"]
