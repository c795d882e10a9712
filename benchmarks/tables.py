"""Markdown tables whose first column names a row and whose others hold figures."""


def row(*cells: object) -> str:
    return "| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells) + " |"


def header(*titles: str) -> str:
    return row(*titles) + "\n|---|" + "--:|" * (len(titles) - 1)


HARNESS_HEADER = header("contract", "step", "bare VM call", "added")


def harness_row(name: str, whole_seconds: float, bare_seconds: float, steps: int) -> str:
    step_ms, bare_ms = (1000 * seconds / steps for seconds in (whole_seconds, bare_seconds))
    return row(name, *(f"{ms:.2f}" for ms in (step_ms, bare_ms, step_ms - bare_ms)))
