"""Shortens a routine's jumps, and drops the code and the labels that nothing reaches."""

from proofforge.compiler.backends.solana.syntax.instructions import (
    OPPOSITE,
    SOURCE_MARK,
    Instruction,
    Label,
    Line,
)


def tidy_jumps(lines: list[Line]) -> tuple[Line, ...]:
    forwarded = _forwarded(lines)
    lines = [
        line._replace(symbol=forwarded[line.symbol])
        if isinstance(line, Instruction) and line.symbol in forwarded
        else line
        for line in lines
    ]
    wanted = {line.symbol for line in lines if isinstance(line, Instruction)}
    kept: list[Line] = []
    recent: list[int] = []
    """Positions in `kept` of the instructions since the last label that is jumped to."""
    reachable = True
    for line in lines:
        if isinstance(line, Instruction):
            if reachable:
                recent.append(len(kept))
                kept.append(line)
                reachable = line.op not in ("ja", "exit")
        elif line.name in wanted:
            _fall_into(line, kept, recent)
            kept.append(line)
            recent, reachable = [], True
        elif reachable and SOURCE_MARK in line.name:
            kept.append(line)
    return tuple(kept)


def _forwarded(lines: list[Line]) -> dict[str, str]:
    """The labels at which there is only a jump to a later one, and where that leads in the end."""
    forwarded: dict[str, str] = {}
    later: set[str] = set()
    following: Instruction | None = None
    for line in reversed(lines):
        if isinstance(line, Instruction):
            following = line
            continue
        if following and following.op == "ja" and following.symbol in later and line.repeats is None:
            forwarded[line.name] = forwarded.get(following.symbol, following.symbol)
        later.add(line.name)
    return forwarded


def _fall_into(label: Label, kept: list[Line], recent: list[int]) -> None:
    """Removes a jump to the label that comes next, or a branch around a jump."""
    last, before = ([kept[at] for at in recent[:-3:-1]] + [None, None])[:2]
    if not isinstance(last, Instruction) or last.op != "ja":
        return
    if last.symbol == label.name:
        del kept[recent[-1]]
    elif isinstance(before, Instruction) and before.op in OPPOSITE and before.symbol == label.name:
        kept[recent[-2]] = before._replace(op=OPPOSITE[before.op], symbol=last.symbol)
        del kept[recent[-1]]
