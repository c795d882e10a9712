"""Random contracts, each run on every target that can carry it, at both optimisation levels."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

from proofforge.compiler.build.manifest import describe_interface
from proofforge.compiler.contract.diagnostics import CompilerFault, Refusal
from proofforge.compiler.targets.model import Options
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Clock
from proofforge.testkit.fuzz.actions import Cast
from proofforge.testkit.fuzz.campaign import Campaign
from proofforge.testkit.fuzz.dice import Dice
from proofforge.testkit.fuzz.menu import Menu
from proofforge.testkit.fuzz.programs.contracts import random_contract
from proofforge.testkit.fuzz.programs.schema import Flavour
from proofforge.testkit.fuzz.trial import Case, InCPython, Judge, OnChain, compile_source
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT
from proofforge.testkit.running.selection import Lane
from proofforge.testkit.scenario.script import Deployment

_CALLS = 12
_PEER = "peer"
_PORTABLE_WEIGHT = 18
_BEYOND_CPYTHON = (Flavour.VALUE, Flavour.PEERS)
_PAYMENTS = {"near.unconfirmed_payments": "true"}


def random_cases(flavours: Sequence[Flavour], options: Options, seed: int) -> Iterator[tuple[Flavour, Case]]:
    weighted = [*[Flavour.PORTABLE] * (_PORTABLE_WEIGHT - 1), *flavours]
    for number in itertools.count():
        rng = Random(f"{seed} {number}")
        flavour = rng.choice(weighted)
        yield flavour, _case(random_contract(rng, flavour), flavour, options, rng)


def _case(source: str, flavour: Flavour, options: Options, rng: Random) -> Case:
    try:
        module = compile_source(source)
    except Refusal as refusal:
        raise CompilerFault(f"a generated contract was refused:\n{source}\n{refusal.render()}") from None
    interface = describe_interface(module)
    names = (_PEER, MAIN) if flavour is Flavour.PEERS else (MAIN,)
    pays = flavour is Flavour.VALUE
    menu = Menu(Cast(dict.fromkeys(names, interface)), Dice(rng, names), stray_value=pays)
    args, calls = menu.deployment().args, menu.sequence(_CALLS, Clock())
    opening = {_PEER: (MAIN,), MAIN: (_PEER,)} if flavour is Flavour.PEERS else {MAIN: args}
    deployments = (Deployment(name, given, DEPLOYER, Clock()) for name, given in opening.items())
    chosen = {**options, **_PAYMENTS} if pays else options
    return Case(dict.fromkeys(names, module), (*deployments, *calls), chosen, source)


def fuzz_contracts(
    campaign: Campaign,
    lanes: Sequence[Lane],
    options: Options,
    seed: int,
    examples: Iterable[object],
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> None:
    """Makes a contract for each item of `examples`."""
    flavours = [each for each in Flavour if not lanes or any(each.suits(lane.target) for lane in lanes)]
    cases = random_cases(flavours, options, seed)
    for _ in examples:
        flavour, case = next(cases)
        campaign.examples += 1
        judges: list[Judge] = [] if flavour in _BEYOND_CPYTHON else [InCPython()]
        judges += [
            OnChain(lane, level) for lane in lanes if flavour.suits(lane.target) for level in (False, True)
        ]
        campaign.run(replace(case, time_limit=time_limit), judges)
