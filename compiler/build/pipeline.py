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
from proofforge.compiler.build import lineage, manifest, support
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.build.deployment_options import check_deployment_options
from proofforge.compiler.build.upgrade import check_layout, check_source
from proofforge.compiler.checks import structure
from proofforge.compiler.checks.needs import needs
from proofforge.compiler.checks.ownership import check_ownership
from proofforge.compiler.checks.verifier import verify
from proofforge.compiler.claims import assurance
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic, Refusal, UsageError
from proofforge.compiler.contract.interface import Interface
from proofforge.compiler.contract.token_styles import AssetStyle
from proofforge.compiler.environment.recursion import deep_recursion
from proofforge.compiler.frontend.partial_module import RefusalWithRemainder
from proofforge.compiler.ir import json_form, rewrite, token_calls
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.native import with_kept_routines, with_native_routines
from proofforge.compiler.lowering.assets import lower_assets
from proofforge.compiler.lowering.ledger import FUNDS, keeping_count
from proofforge.compiler.lowering.stage import lower
from proofforge.compiler.lowering.standards import exposed_helpers
from proofforge.compiler.lowering.versions import Version, lower_version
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
    upgrade_from: Artifact | None = None,
) -> Build:
    """Builds a checked module in memory, or raises `Refusal` with all that the target objects to.

    With `upgrade_from`, the build is one that can replace that one where it is deployed.
    """
    target = find_target(target) if isinstance(target, str) else target
    if target.backend is None:
        raise Refusal([support.no_backend(module, target)])
    resolved = resolve_options(target, options or {})
    binding = target.bind_allocator(resolved)
    replaced = upgrade_from if target.code_swap else None
    predecessor = lineage.predecessor_of(replaced, target) if replaced else None
    _refuse(check_source(upgrade_from, module, target) if upgrade_from else ())
    with deep_recursion():
        ir_hash = _fingerprint(_ByIdentity(module))
        setting = _Setting(
            target.assets if module.assets else AssetStyle(),
            lineage.version_of(ir_hash, target, replaced),
            tuple((entry.name, entry.type) for entry in predecessor.storage_layout) if predecessor else (),
            predecessor.interface.errors if predecessor else (),
        )
        shared = _shared_work(_ByIdentity(module), erase_releases, setting)
        _refuse(
            [
                *support.check_needs(target, shared.needs),
                *support.check_assets(module, target),
                *support.check_upgrades(module, target),
                *support.check_added_names(shared.source, target),
                *support.check_allocator(shared.plain, target, binding),
                *(check_deployment_options(target, resolved, shared.needs) if to_deploy else ()),
            ]
        )
        plan = tuple(
            CapabilityUse(row, need.function, need.span)
            for need in shared.own_needs
            if (row := target.lowering(need.id))
        )
        context = BuildContext(
            target,
            resolved,
            binding,
            optimize,
            shared.interface,
            plan,
            shared.plain,
            shared.source,
            predecessor,
        )
        generate: Backend = pkgutil.resolve_name(target.backend)
        for extras in dict.fromkeys((target.extra_passes, frozenset[str]())):
            choices = (frozenset(disabled_passes), target.keeps_structure, extras, target.native_routines)
            code = shared.optimized(*choices) if optimize else shared.plain
            output = generate(code, context)
            if not optimize or not any(support.check_sizes(module, target, output)):
                break
    _refuse(support.check_sizes(module, target, output))
    artifact = manifest.make_artifact(module, ir_hash, shared.published, context, output)
    artifact = manifest.with_assurance(artifact, assurance.unchecked_assurance(module, ir_hash))
    if replaced:
        artifact = lineage.stamped(artifact, setting.version, replaced)
    if upgrade_from:
        _refuse(check_layout(upgrade_from, artifact, module, target))
    return Build(artifact, output, code, context)


def build_all(
    module: Module,
    targets: Iterable[Target],
    options: Options | None = None,
    optimize: bool = True,
    *,
    to_deploy: bool = False,
    upgrade_from: Mapping[str, Artifact] | None = None,
) -> list[Build]:
    """Builds for every target, or raises one `Refusal` with the objections of all."""
    builds: list[Build] = []
    objections: list[Diagnostic] = []
    for target in targets:
        try:
            old = (upgrade_from or {}).get(target.id)
            builds.append(build(module, target, options, optimize, to_deploy=to_deploy, upgrade_from=old))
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


@dataclass(frozen=True)
class _Setting:
    """All that lowering needs beyond the module. For most contracts it is the same on most targets."""

    assets: AssetStyle
    version: Version
    old_state: tuple[tuple[str, t.Type], ...]
    old_errors: tuple[str, ...]


class _SharedWork:
    """What every build of one module in one setting has in common."""

    def __init__(self, module: Module, setting: _Setting) -> None:
        module = _in_use(replace(module, claims=(), prints=()))
        self.published: Interface = manifest.describe_interface(module, setting.old_errors)
        self.source = _in_use(lower_version(lower_assets(module, setting.assets), setting.version))
        self.interface: Interface = manifest.describe_interface(self.source, self.published.errors)
        self.own_needs = self.needs = tuple(needs(module))
        """The contract's, as it is written. `needs` adds those of a token standard or a version's guard."""
        if self.source != module:
            self.needs += tuple(needs(self.source))
        counted = keeping_count(self.source) if FUNDS in dict(setting.old_state) else self.source
        self.plain = lineage.in_old_order(lower(counted), setting.old_state)
        self.optimized = functools.cache(self._optimized)

    def _optimized(
        self, disabled: frozenset[str], keep_structure: bool, extras: frozenset[str], native: frozenset[str]
    ) -> Module:
        core = with_native_routines(self.plain, self.source, native)
        core = with_kept_routines(core, exposed_helpers(self.source))
        return manager.optimize(core, disabled, keep_structure, extras)


def _in_use(module: Module) -> Module:
    reachable = set(CallGraph(module).reachable())
    return replace(module, functions=tuple(f for f in module.functions if f.name in reachable))


@dataclass(frozen=True, eq=False)
class _ByIdentity:
    """Equal modules may differ in their spans, and comparing them is slow."""

    module: Module

    def __hash__(self) -> int:
        return id(self.module)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.module is self.module


@functools.lru_cache(maxsize=8)
def _fingerprint(key: _ByIdentity) -> str:
    return json_form.fingerprint(key.module)


@functools.lru_cache(maxsize=16)
def _shared_work(key: _ByIdentity, erase_releases: bool, setting: _Setting) -> _SharedWork:
    return _SharedWork(rewrite.erase_releases(key.module) if erase_releases else key.module, setting)
