"""Random call sequences on a given contract."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from hypothesis import strategies as st

from proofforge.compiler import capabilities as c
from proofforge.compiler import pipeline
from proofforge.compiler import types as t
from proofforge.compiler.artifact import Artifact
from proofforge.compiler.diagnostics import Refusal
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Module
from proofforge.compiler.targets.model import Options
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Clock
from proofforge.testkit.fuzz.campaign import Campaign, draw_forever
from proofforge.testkit.fuzz.strategies import Values, call_sequences
from proofforge.testkit.fuzz.trial import Case, OnChain, compile_source
from proofforge.testkit.scenario.script import Deployment
from proofforge.testkit.selection import Lane

SEQUENCE_LENGTH = 60
_MOST_NUMBERS = 40


def contract_case(path: Path, options: Options) -> Case:
    """A case without steps, so that each sequence deploys with arguments of its own."""
    module = pipeline.load_contract(path)
    return Case({MAIN: module}, (), options, _standalone_source(path), {MAIN: path})


def judges_for(base: Case, lanes: Sequence[Lane], optimize: bool) -> tuple[list[OnChain], list[Refusal]]:
    """A judge for each lane that builds the contracts, and the refusals of the others."""
    judges, refusals = [], []
    for lane in lanes:
        judge = OnChain(lane, optimize)
        try:
            built = {id(module): judge.build(module, base.options) for module in base.modules.values()}
        except Refusal as refusal:
            refusals.append(refusal)
        else:
            judges.append(replace(judge, builder=functools.partial(_reuse, judge, built)))
    return judges, refusals


def fuzz_sequences(
    campaign: Campaign,
    base: Case,
    judges: Sequence[OnChain],
    seed: int,
    examples: int,
    tick: Callable[[str], None],
) -> None:
    """Each sequence starts with the steps of `base`, or with a random deployment if it has none."""
    values = Values(tuple(base.modules), _numbers(base))
    with_value = all(judge.lane.target.lowering(c.VALUE) for judge in judges)
    start = base.steps[-1].clock if base.steps else Clock()
    calls = call_sequences(base.interfaces, values, SEQUENCE_LENGTH, start, with_value)
    arguments = values.arguments(base.interfaces[MAIN].init_params)
    deployment = arguments.map(lambda args: (Deployment(MAIN, args, DEPLOYER, start),))
    strategy = st.tuples(st.just(base.steps) if base.steps else deployment, calls)
    for opening, sequence in itertools.islice(draw_forever(strategy, seed), examples):
        if all(map(campaign.at_rest, judges)):
            return
        tick("call sequences")
        steps: tuple[Deployment | Call, ...] = (*opening, *sequence)
        campaign.run(replace(base, steps=steps), judges)


def _reuse(judge: OnChain, built: dict[int, Artifact], module: Module, options: Options) -> Artifact:
    """The base case keeps its modules alive, so their ids stay theirs."""
    return built.get(id(module)) or judge.build(module, options)


def _standalone_source(path: Path) -> str | None:
    if path.suffix != ".py":
        return None
    source = path.read_text(encoding="utf-8-sig")
    try:
        compile_source(source)
    except Refusal:
        return None  # It imports a neighbour.
    return source


def _numbers(case: Case) -> tuple[int, ...]:
    """The contracts' own constants, and times near the start of the run."""
    found = {
        atom.value
        for module in case.modules.values()
        for function in module.functions
        for statement in walk.statements(function.body)
        for atom in walk.operands(statement)
        if isinstance(atom, n.Const) and isinstance(atom.type, t.IntType) and isinstance(atom.value, int)
    }
    return (*sorted(found)[:_MOST_NUMBERS], 1_000, 10**6, Clock().time + 60)
