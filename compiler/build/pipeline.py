"""From a contract's file to a checked module, and from that to an artifact for each target."""

import functools
import pkgutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from proofforge.compiler.backends.protocol import (
    Backend,
    BackendOutput,
    BuildContext,
    CapabilityUse,
    CostBound,
    CostModel,
)
from proofforge.compiler.build import manifest, support
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.build.deployment_options import check_deployment_options
from proofforge.compiler.checks import structure
from proofforge.compiler.checks.needs import Need, needs
from proofforge.compiler.checks.ownership import check_ownership
from proofforge.compiler.checks.verifier import verify
from proofforge.compiler.claims import assurance
from proofforge.compiler.contract.diagnostics import Diagnostic, Refusal, UsageError
from proofforge.compiler.contract.interface import Interface
from proofforge.compiler.environment.recursion import deep_recursion
from proofforge.compiler.frontend.partial_module import RefusalWithRemainder
from proofforge.compiler.ir import json_form, rewrite, token_calls
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Module
from proofforge.compiler.lowering.stage import lower
from proofforge.compiler.passes import manager
from proofforge.compiler.targets.model import Options, Target
from proofforge.compiler.targets.registry import find_target, resolve_options

FRONT_ENDS = {
    ".py": "proofforge.compiler.frontend.python:load",
    ".json": "proofforge.compiler.frontend.ir_file:load",
    ".lean": "proofforge.compiler.frontend.lean:load",
}


@dataclass(frozen=True)
class Build:
    artifact: Artifact
    output: BackendOutput
    module: Module
    """As the backend got it."""
    context: BuildContext


def load_contract(path: Path, targets: Iterable[Target] = ()) -> Module:
    """Raises `Refusal` for what no target could build, and `UsageError` for an unreadable file.

    A refusal also names the capabilities and features that `targets` lack, to save its reader a run.
    """
    if (front_end := FRONT_ENDS.get(path.suffix.lower())) is None:
        raise UsageError(f"{path} is not a contract: its name must end in {', '.join(FRONT_ENDS)}")
    if not path.is_file():
        raise UsageError(f"cannot read {path}: no such file")
    with deep_recursion():
        try:
            return check_module(pkgutil.resolve_name(front_end)(path))
        except RefusalWithRemainder as refusal:
            impure = structure.check_views(CallGraph(refusal.remainder))
            needed = tuple(needs(refusal.remainder))
            lacking = [each for target in targets for each in support.check_needs(target, needed)]
            raise Refusal([*refusal.diagnostics, *impure, *lacking]) from None


def check_module(module: Module) -> Module:
    """The checks that hold for every target. Returns the module with its implied checks spelled out."""
    with deep_recursion():
        _refuse(verify(module))
        graph = CallGraph(module)
        found = [*check_ownership(module), *structure.check_views(graph), *structure.check_call_depth(graph)]
        if found:
            raise RefusalWithRemainder(found, module)
        return token_calls.with_token_answers_checked(module)


def build(
    module: Module,
    target: Target | str,
    options: Options | None = None,
    optimize: bool = True,
    erase_releases: bool = False,
    disabled_passes: Collection[str] = (),
    *,
    to_deploy: bool = False,
) -> Build:
    """Builds a checked module in memory, or raises `Refusal` with all that the target objects to."""
    target = find_target(target) if isinstance(target, str) else target
    if target.backend is None:
        raise Refusal([support.no_backend(module, target)])
    resolved = resolve_options(target, options or {})
    binding = target.bind_allocator(resolved)
    with deep_recursion():
        shared = _shared_work(_ByIdentity(module), erase_releases)
        _refuse(
            [
                *support.check_needs(target, shared.needs),
                *support.check_allocator(shared.plain, target, binding),
                *(check_deployment_options(target, resolved, shared.needs) if to_deploy else ()),
            ]
        )
        plan = tuple(
            CapabilityUse(row, need.function, need.span)
            for need in shared.needs
            if (row := target.lowering(need.id))
        )
        context = BuildContext(
            target, resolved, binding, optimize, shared.interface, plan, shared.plain, shared.source
        )
        code = (
            shared.optimized(frozenset(disabled_passes), target.keeps_structure) if optimize else shared.plain
        )
        generate: Backend = pkgutil.resolve_name(target.backend)
        output = generate(code, context)
    _refuse(support.check_sizes(module, target, output))
    artifact = manifest.make_artifact(module, shared.ir_hash, context, output)
    artifact = manifest.with_assurance(artifact, assurance.unchecked_assurance(module, shared.ir_hash))
    return Build(artifact, output, code, context)


def build_all(
    module: Module,
    targets: Iterable[Target],
    options: Options | None = None,
    optimize: bool = True,
    *,
    to_deploy: bool = False,
) -> list[Build]:
    """Builds for every target, or raises one `Refusal` with the objections of all."""
    builds: list[Build] = []
    objections: list[Diagnostic] = []
    for target in targets:
        try:
            builds.append(build(module, target, options, optimize, to_deploy=to_deploy))
        except Refusal as refusal:
            objections += refusal.diagnostics
    _refuse(objections)
    return builds


def cost_bounds(built: Build, rough: bool = False) -> Mapping[str, CostBound] | None:
    """The worst-case cost of each entrypoint, or None if the target has no cost model."""
    target = built.context.target
    if target.cost_model is None:
        return None
    model: CostModel = pkgutil.resolve_name((rough and target.rough_cost_model) or target.cost_model)
    with deep_recursion():
        return model(built.module, built.context)


def _refuse(diagnostics: Iterable[Diagnostic]) -> None:
    if found := list(diagnostics):
        raise Refusal(found)


class _SharedWork:
    """What every target's build of one module has in common."""

    def __init__(self, module: Module) -> None:
        self.ir_hash = json_form.fingerprint(module)
        reachable = set(CallGraph(module).reachable())
        module = replace(
            module, functions=tuple(f for f in module.functions if f.name in reachable), claims=(), prints=()
        )
        self.interface: Interface = manifest.describe_interface(module)
        self.needs: tuple[Need, ...] = tuple(needs(module))
        self.source = module
        self.plain = lower(module)
        self.optimized = functools.cache(functools.partial(manager.optimize, self.plain))


@dataclass(frozen=True, eq=False)
class _ByIdentity:
    """Equal modules may differ in their spans, and comparing them is slow."""

    module: Module

    def __hash__(self) -> int:
        return id(self.module)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.module is self.module


@functools.lru_cache(maxsize=8)
def _shared_work(key: _ByIdentity, erase_releases: bool) -> _SharedWork:
    return _SharedWork(rewrite.erase_releases(key.module) if erase_releases else key.module)
