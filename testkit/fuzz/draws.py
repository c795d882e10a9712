"""An endless, repeatable stream of examples from a hypothesis strategy."""

import itertools
from collections.abc import Iterator
from typing import TypeVar
from unittest.mock import patch

import hypothesis
from hypothesis import strategies as st

Drawn = TypeVar("Drawn")

# Hypothesis mixes in constants from whichever modules happen to be imported, and has no setting against it.
# A seed would then give other examples after another target had run.
_MIXES_IN_CONSTANTS = "hypothesis.internal.conjecture.providers.HypothesisProvider._maybe_draw_constant"


def draw_forever(strategy: st.SearchStrategy[Drawn], seed: int, at_once: int = 5) -> Iterator[Drawn]:
    """Hypothesis remembers every example of a run, so many short runs keep memory flat."""
    for batch in itertools.count():
        yield from _draw_batch(strategy, seed * 1_000_003 + batch, at_once)


def _draw_batch(strategy: st.SearchStrategy[Drawn], seed: int, size: int) -> list[Drawn]:
    drawn: list[Drawn] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=size + 1,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    # A run starts with the plainest example possible, which is dull. The empty choice makes it cost nothing.
    @hypothesis.given(st.tuples() | st.tuples(strategy))
    def collect(examples: tuple[Drawn, ...]) -> None:
        drawn.extend(examples)

    with patch(_MIXES_IN_CONSTANTS, lambda *_, **__: None, create=True):
        collect()
    return drawn
