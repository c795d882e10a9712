"""Holds every static bound of the corpus against the dearest calls that `benchmarks.bounds` has kept."""

import pytest

from benchmarks.bounds.meter import WITHIN, Meter, is_searchable, merged
from proofforge.testkit.gate.corpus import BUILT_IN_CORPUS
from proofforge.testkit.running.subject import ContractsRefused
from proofforge.testkit.scenario.load import find_scenarios

LOOSE = {
    "evm": {"unnamed_values `restart`", "escrow `expire`", "escrow `arbitrate`"},
    "solana": {
        "relay `ask_back`",
        "relay `ping_between_reads`",
        "relay `invite_question`",
        "mistaken_caller `entry_as_view`",
        "nft `burn`",
        "relay `expect_answer`",
        "relay `post`",
        "mistaken_caller `call_absent`",
        "payer `allow`",
        "payer `pull`",
        "payer `ask`",
        "roles `revoke`",
        "nft `approve`",
        "map_keys `constant_keys`",
        "lending `withdraw`",
        "lending `liquidate`",
        "auction `reveal`",
    },
    "near": {
        "map_entries `put_record`",
        "map_entries `recreate`",
        "aggregates `save`",
        "merkle_claim `bind`",
        "byte_strings `keep`",
        "escrow `open`",
        "nft `mint`",
        "nft `approve`",
    },
}
"""These miss the goal, for the reasons in docs/performance.md."""


def dearest_known_calls(target):
    for path in find_scenarios([BUILT_IN_CORPUS]):
        try:
            if not is_searchable(path):
                continue
            meter = Meter(path, target)
        except ContractsRefused:
            continue
        for history in (meter.script, *meter.signatures.load(meter.name, target)):
            meter.run(history)
        yield from meter.dearest.values()


@pytest.mark.parametrize("target", WITHIN)
def test_bounds_hold_and_those_without_loops_are_close_to_the_dearest_call(target):
    measured = merged(dearest_known_calls(target))
    has_goal = [each for each in measured if each.has_goal]
    assert {str(each): (each.cost, each.bound) for each in measured if each.cost > each.bound} == {}
    assert {str(each) for each in has_goal if each.ratio > WITHIN[target]} == LOOSE[target]
    assert {"token `transfer`", "vesting `claim`", "token `__init__`"} <= set(map(str, has_goal))
