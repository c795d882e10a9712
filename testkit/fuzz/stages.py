"""Runs a case on the reference after lowering and after each pass, to find which changes its meaning."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from proofforge.compiler.build.manifest import describe_interface
from proofforge.compiler.checks.verifier import verify
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface
from proofforge.compiler.contract.values import Value, items, zero
from proofforge.compiler.ir.module import Module
from proofforge.compiler.lowering.stage import lower
from proofforge.compiler.passes.manager import Pass
from proofforge.harnesses.protocol import Call, Emitted, Outcome
from proofforge.testkit.messages.wording import constructor
from proofforge.testkit.running.reference import ReferenceChain
from proofforge.testkit.running.state import state_difference
from proofforge.testkit.scenario.script import Deployment

Step = Deployment | Call


def faulty_stage(
    modules: Mapping[str, Module], steps: Sequence[Step], trace: Sequence[Outcome], passes: Sequence[Pass]
) -> str | None:
    """`trace` is what the modules give as they are."""
    interfaces = {name: describe_interface(module) for name, module in modules.items()}
    wanted = [
        _in_core(interfaces, *each) for each in zip(steps, trace, strict=False) if each[1].fault is None
    ]
    stages: list[tuple[str, Callable[[Module], Module]]] = [("the lowering stage", lower)]
    stages += [(f"the pass `{each.name}`", each.run) for each in passes]
    earlier = Outcome()
    for stage, run in stages:
        try:
            modules = {name: run(module) for name, module in modules.items()}
            broken = any(verify(module, after_passes=True) for module in modules.values())
        except Exception:
            broken = True
        if broken:
            return stage
        outcomes = ReferenceChain().run([step for step, _ in wanted], modules)
        if outcomes != [each for _, each in wanted] or (outcomes and state_difference(earlier, outcomes[-1])):
            return stage
        earlier = outcomes[-1] if outcomes else earlier
    return None


def _in_core(interfaces: Mapping[str, Interface], step: Step, outcome: Outcome) -> tuple[Step, Outcome]:
    def event(emitted: Emitted) -> Emitted:
        signature = interfaces[emitted.emitter].event(emitted.name)
        assert signature is not None
        types = (field.type for field in signature.fields)
        return replace(emitted, values=tuple(map(_core_value, types, emitted.values)))

    method = (
        interfaces[step.to].method(step.method)
        if isinstance(step, Call)
        else constructor(interfaces[step.name])
    )
    assert method is not None
    if method.result and outcome.returns is not None:
        outcome = replace(outcome, returns=_core_value(method.result, outcome.returns))
    args = tuple(map(_core_value, (param.type for param in method.params), step.args))
    return replace(step, args=args), replace(outcome, events=tuple(map(event, outcome.events)))


def _core_value(type_: t.Type, value: Value) -> Value:
    if isinstance(type_, t.SignedType) and isinstance(value, int):
        return value % (1 << type_.bits)
    if not isinstance(value, tuple):
        return value
    parts = tuple(_core_value(*item) for item in items(type_, value))
    if isinstance(type_, t.OptionalType):
        return (True, *parts) if parts else zero(t.lowered(type_))
    return parts
