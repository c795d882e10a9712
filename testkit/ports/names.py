"""Pairs the scenario's names with a port's, which may be written in another language's style."""

from collections.abc import Iterable, Mapping, Sequence


def counterpart(name: str, known: Iterable[str]) -> str | None:
    """The same name, or else the only one that differs in nothing but case and underscores."""
    alike = [each for each in known if _folded(each) == _folded(name)]
    if name in alike:
        return name
    return alike[0] if len(alike) == 1 else None


def pair_up(ours: Sequence[str], theirs: Sequence[str], stated: Mapping[str, str]) -> dict[str, str]:
    """As stated, then by name, and the rest in order if as many are left on each side."""
    pairs = dict(stated)
    free = [name for name in theirs if name not in pairs.values()]
    for name in ours:
        if name not in pairs and (found := counterpart(name, free)):
            pairs[name] = found
            free.remove(found)
    left = [name for name in ours if name not in pairs]
    return pairs | dict(zip(left, free, strict=True)) if len(left) == len(free) else pairs


def _folded(name: str) -> str:
    return name.replace("_", "").casefold()
