"""Refuses uses of `pda` that could give one address for different seeds, which are hashed joined."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from proofforge.compiler import capabilities
from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.plan import ProgramPlan
from proofforge.compiler.contract.diagnostics import Diagnostic
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk


class _Seed(NamedTuple):
    shortest: int
    longest: int
    constant: bytes | None = None


def ambiguous_seeds(plan: ProgramPlan, context: BuildContext) -> Iterator[Diagnostic]:
    reserved = [layout.STATE_TAG, layout.PURSE_LABEL, *(kind.discriminator for kind in plan.maps.values())]
    reserved += [layout.MINT_LABEL] if context.source.issued else []
    has_hashed_seeds = any(kind.header_bytes > layout.MAX_SEED_BYTES for kind in plan.maps.values())
    seen: dict[tuple[_Seed, ...], n.CapabilityCall] = {}
    for function in context.unoptimized.functions:
        for call in walk.statements(function.body):
            if not isinstance(call, n.CapabilityCall) or call.capability != capabilities.PDA:
                continue
            if (seeds := tuple(map(_seed, call.args))) in seen:
                continue
            seen[seeds] = call
            label = seeds[0].constant or b""
            other = next((each for each in seen if _may_collide(seeds, each)), None)
            if any(tag.startswith(label[: len(tag)]) for tag in reserved):
                message = "this label could derive the address of the contract's own storage"
                yield context.name_clash(message, call.span, "choose a longer label")
            elif has_hashed_seeds and _may_be_a_hash(seeds):
                message = "these seeds could spell the hash that stands for a long key of one of the maps"
                yield context.name_clash(
                    message, call.span, "make them longer or shorter than 32 bytes in all"
                )
            elif other == seeds:
                message = "two seeds of varying length could derive one address from different values"
                yield context.name_clash(message, call.span, "pass the `sha256` of all but one of them")
            elif other:
                message = f"other seeds could derive the same address at line {seen[other].span.line}"
                yield context.name_clash(message, call.span, "use labels of which neither starts the other")


def _seed(atom: n.Atom) -> _Seed:
    size = layout.size_of(atom.type)
    if not isinstance(atom, n.Const):
        return _Seed(0, size - layout.LENGTH_BYTES) if layout.is_text(atom.type) else _Seed(size, size)
    data = layout.packed(atom)
    if layout.is_text(atom.type):
        data = data[layout.LENGTH_BYTES :][: int.from_bytes(data[: layout.LENGTH_BYTES], "little")]
    return _Seed(len(data), len(data), data)


def _may_be_a_hash(seeds: tuple[_Seed, ...]) -> bool:
    return sum(seed.shortest for seed in seeds) <= 32 <= sum(seed.longest for seed in seeds)


def _may_collide(one: tuple[_Seed, ...], other: tuple[_Seed, ...]) -> bool:
    if len(one) == len(other):
        pairs = zip(one, other, strict=True)
        if sum(len({a.shortest, a.longest, b.shortest, b.longest}) > 1 for a, b in pairs) <= 1:
            return False  # Joined seeds that are equal are then cut at the same places.
    for shorter, longer in itertools.permutations((one, other)):
        if sum(seed.longest for seed in shorter) < sum(seed.shortest for seed in longer):
            return False
    return all(a is None or b is None or a == b for a, b in zip(_start(one), _start(other), strict=False))


def _start(seeds: tuple[_Seed, ...]) -> Iterator[int | None]:
    """The bytes whose positions are fixed. One that is not a constant's is None."""
    for seed in itertools.takewhile(lambda seed: seed.shortest == seed.longest, seeds):
        yield from seed.constant or [None] * seed.longest
