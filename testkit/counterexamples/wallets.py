"""Gives a counterexample's callers the tokens that they pay, which the search only lent them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from proofforge.compiler.claims.concrete.monitor import token_for
from proofforge.compiler.claims.peer_script import Unscriptable
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir.module import Module
from proofforge.compiler.reference.tokens import Balance, amounts_paid
from proofforge.harnesses.protocol import MAIN, Call, CreateAsset, Transfer
from proofforge.testkit.fuzz.actions import Action
from proofforge.testkit.running.reference import ReferenceChain


def funded(steps: Sequence[Action], modules: Mapping[str, Module]) -> tuple[Action, ...]:
    """Callers start with what they lack of another's token, and get the contract's own from its holders."""
    bound = [token_for(asset) for asset in modules[MAIN].assets if asset.bound_by]
    chain, lent, found = ReferenceChain(), {token: Counter[str]() for token in bound}, list[Action]()
    for step in steps:
        for token, lacking in _shortfalls(chain, step):
            assert isinstance(step, Call)
            if token != MAIN:
                lent[token][step.caller] += lacking
                chain.world.create_token(
                    token, [(step.caller, chain.world.balance(token, step.caller) + lacking)]
                )
                continue
            for gift in _gifts(chain, step, lacking):
                chain.step(gift)
                found.append(gift)
        chain.step(step, modules)
        found.append(step)
    if any(each.total() > t.U128.max for each in lent.values()):
        raise Unscriptable("its callers would need more of a token than any has")
    return (*(CreateAsset(token, tuple(each.items())) for token, each in lent.items()), *found)


def _shortfalls(chain: ReferenceChain, step: Action) -> list[tuple[str, int]]:
    if not isinstance(step, Call) or step.to != MAIN or MAIN not in chain.world.contracts:
        return []
    running = chain.world.contracts[MAIN]
    entry, due = running.entrypoint(step.method), Counter[str]()
    for asset, amount in amounts_paid(running.module, entry, step.args) if entry else ():
        due[MAIN if asset.issued else token_for(asset)] += amount
    lacking = ((token, amount - chain.world.balance(token, step.caller)) for token, amount in due.items())
    return [(token, amount) for token, amount in lacking if amount > 0]


def _gifts(chain: ReferenceChain, call: Call, lacking: int) -> list[Transfer]:
    gifts = []
    for key, balance in chain.world.storage.items():
        if not isinstance(key, Balance) or key.token != MAIN or key.holder == call.caller:
            continue
        if key.holder not in chain.world.contracts and (amount := min(balance, lacking)):
            gifts.append(Transfer(MAIN, call.caller, amount, key.holder, call.clock))
            lacking -= amount
    return gifts
