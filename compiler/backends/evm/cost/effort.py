"""Limits on the analysis of a whole contract, counted in steps so that no answer depends on the machine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(slots=True)
class Allowance:
    steps: int
    """What is left. The last piece of work may take it below zero."""


class Effort:
    """Half of the steps are shared out evenly, so that hard tasks do not starve the easy ones after them."""

    def __init__(self, steps: int, tasks: int) -> None:
        self._ration = steps // (2 * max(tasks, 1))
        self._spare = steps // 2

    @contextmanager
    def task(self) -> Iterator[Allowance]:
        granted = self._ration + max(self._spare // 2, 0)
        allowance = Allowance(granted)
        yield allowance
        self._spare += self._ration - (granted - allowance.steps)
