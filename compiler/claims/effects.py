"""Infers the capabilities that each function uses, itself or through helpers, and checks declared bounds."""

from proofforge.compiler.capabilities import CAPABILITIES
from proofforge.compiler.checks.needs import Need, needs
from proofforge.compiler.claims.results import Grade, Verdict
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.claims import EffectBound
from proofforge.compiler.ir.module import Module

_METHOD = "effect inference"


def first_uses(module: Module) -> dict[str, dict[str, Need]]:
    """For each function that a build holds, one use of each capability that it can reach."""
    graph = CallGraph(module)
    own: dict[str, dict[str, Need]] = {name: {} for name in graph.reachable()}
    for need in needs(module):
        # To declare an asset binds or makes its token, at deployment.
        if owner := need.function or (module.init and module.init.name):
            own[owner].setdefault(need.id, need)
    found: dict[str, dict[str, Need]] = {}
    for name in own:
        uses = {
            id_: need for callee in reversed(graph.reachable([name])) for id_, need in own[callee].items()
        }
        found[name] = {id_: uses[id_] for id_ in CAPABILITIES if id_ in uses}
    return found


def check_effects(bound: EffectBound, uses: dict[str, Need] | None) -> Verdict:
    if uses is None:
        return Verdict(bound, Grade.UNKNOWN, _METHOD, note=f"nothing calls `{bound.function}`")
    beyond = [f"`{id_}` at {need.span}" for id_, need in uses.items() if id_ not in bound.capabilities]
    note = f"it also uses {', '.join(beyond)}" if beyond else ""
    return Verdict(
        bound, Grade.REFUTED if beyond else Grade.PROVED, _METHOD, note=note, evidence={"inferred": [*uses]}
    )
