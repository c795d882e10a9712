"""Plain-text helpers that every format shares."""

import re
from collections.abc import Sequence

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spells out control characters, which XML cannot hold and a terminal would obey."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def table(head: Sequence[str], rows: Sequence[Sequence[str]], *, figures: range = range(0)) -> str:
    """Aligned columns. Those in `figures` are set flush right."""
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(widths[n]) if n in figures else cell.ljust(widths[n]) for n, cell in enumerate(row)
        ).rstrip()
        for row in (head, *rows)
    )
