"""Decides in which struct each state variable lives."""

from collections.abc import Callable
from typing import Final, NamedTuple

from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.planning.heritage import Heritage, Kind
from proofforge.compiler.backends.move.planning.names import Namespace, lower_name
from proofforge.compiler.ir.module import Module
from proofforge.compiler.lowering.versions import VERSION

_MAX_FIELDS: Final = 30
_DIRECT_VARIABLES: Final = 18
"""Leaves room for as many parts as the limit on the size of a type allows."""
_RESERVED_STATE_FIELDS: Final = ("id", "publisher", p.INITIALIZED_FIELD)


class StatePlan(NamedTuple):
    state: p.StructPlan
    parts: dict[str, p.StructPlan]
    added: tuple[p.AddedState, ...]


def plan_state(module: Module, old: Heritage, version_apart: bool, claim: Callable[[str], str]) -> StatePlan:
    """A struct has room for about thirty fields, so a larger state goes on in further structs."""
    variables = [
        variable.name for variable in module.state if not (version_apart and variable.name == VERSION.name)
    ]
    if old.module:
        return _upgraded([name for name in variables if name not in old.places], old, version_apart, claim)
    fields = Namespace(_RESERVED_STATE_FIELDS + (p.CUSTODY_FIELD, p.ISSUER_FIELD) * bool(module.assets))
    names = list(fields.claim_all(variables, lower_name).items())
    direct = len(names) if len(names) <= _MAX_FIELDS - len(_RESERVED_STATE_FIELDS) else _DIRECT_VARIABLES
    parts = {
        fields.claim(f"part{number}"): p.StructPlan(
            claim(f"StatePart{number}"), dict(names[start : start + _MAX_FIELDS])
        )
        for number, start in enumerate(range(direct, len(names), _MAX_FIELDS), 2)
    }
    return StatePlan(p.StructPlan(p.STATE_STRUCT, dict(names[:direct])), parts, ())


def _upgraded(new: list[str], old: Heritage, always_adds: bool, claim: Callable[[str], str]) -> StatePlan:
    """Every old struct stays as it is, and the new variables get one of their own."""
    groups: dict[tuple[str, ...], dict[str, str]] = {}
    for variable, place in old.places.items():
        groups.setdefault(place[:-1], {})[variable] = place[-1]
    state = p.StructPlan(p.STATE_STRUCT, groups.pop((p.STATE_STRUCT,), {}))
    parts = {
        path[1]: p.StructPlan(old.names[Kind.STATE_PART, path[1]], fields)
        for path, fields in groups.items()
        if path[1:]
    }
    added = [p.AddedState(name, groups[name,], False) for name in old.structs if (name,) in groups]
    for number, start in enumerate(range(0, max(len(new), always_adds), _MAX_FIELDS), 1):
        name = claim(f"StateV{old.version + 1}" + f"Part{number}" * (number > 1))
        added.append(
            p.AddedState(name, Namespace().claim_all(new[start : start + _MAX_FIELDS], lower_name), True)
        )
    return StatePlan(state, parts, tuple(added))
