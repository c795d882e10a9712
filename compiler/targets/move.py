"""What the two Move targets have in common."""

from collections.abc import Mapping

from proofforge.compiler.contract import types as t
from proofforge.compiler.targets import model as m

_BINDING = m.AllocatorBinding("alloc.none", m.Strategy.NONE, None, m.ReleaseMode.NONE)


def move_target(
    chain: str, primitives: Mapping[str, tuple[str, ...]], max_bytecode: int, hints: Mapping[str, str]
) -> m.Target:
    """`primitives` has, for each capability that the chain supports, what the generated source uses."""
    return m.Target(
        id=f"move-{chain}",
        short_name=chain,
        family="move",
        artifact_kind="move-package",
        backend=f"proofforge.compiler.backends.move.chains.{chain}:generate",
        lowerings=tuple(m.Lowering(id_, m.LoweringKind.GENERATED, used) for id_, used in primitives.items()),
        profile=m.RuntimeProfile("none", "none", frozenset(), None, max_bytecode),
        bind_allocator=_bind,
        hints=hints,
        stores_initialization=True,
        keeps_structure=True,
    )


def travels_natively(type_: t.Type) -> bool:
    """Whether an argument has its own Move type. Any other is a vector of bytes that holds its BCS.

    A transaction carries no struct of a package's. Nor does it carry a list of optional values, since Aptos
    builds at most ten `Option`s for one argument.
    """
    for part in t.parts(t.lowered(type_)):
        if isinstance(part, t.StructType | t.ArrayType) and not t.optional_value(part):
            return False
        if isinstance(part, t.BoundedListType) and t.optional_value(part.element):
            return False
    return True


def _bind(options: m.Options) -> m.AllocatorBinding:
    return _BINDING
