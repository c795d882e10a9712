"""Gives each example of a Hypothesis test the chain as its fixtures left it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import pytest
from hypothesis import HealthCheck, settings

from proofforge.testkit.fixture.chain import Chain

_SETTINGS = "_hypothesis_internal_use_settings"
"""Where `@given` keeps them. `@settings` cannot be applied twice, so its own plugin sets this too."""


@contextmanager
def isolated_examples(item: pytest.Function, chain: Chain) -> Iterator[None]:
    handle = item.obj.hypothesis
    body, test = handle.inner_test, getattr(item.obj, "__func__", item.obj)
    start, own = chain.snapshot(), getattr(test, _SETTINGS)

    @wraps(body)
    def from_the_start(*args: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        chain.restore(start)
        return body(*args, **named)

    suppressed = {*own.suppress_health_check, HealthCheck.too_slow}
    if _are_all_restored(item):
        suppressed.add(HealthCheck.function_scoped_fixture)
    # Loading a VM takes longer than the usual deadline, and a step has a time limit of its own.
    deadline = None if own.deadline == settings.get_profile("default").deadline else own.deadline
    setattr(test, _SETTINGS, settings(own, suppress_health_check=list(suppressed), deadline=deadline))
    handle.inner_test = from_the_start
    try:
        yield
    finally:
        handle.inner_test = body
        setattr(test, _SETTINGS, own)


def _are_all_restored(item: pytest.Function) -> bool:
    """Of the fixtures that the test names. One that does not use the chain is still complained of."""
    definitions = item._fixtureinfo.name2fixturedefs

    def uses_chain(name: str, seen: frozenset[str]) -> bool:
        needed = {each for definition in definitions.get(name, ()) for each in definition.argnames} - seen
        return name == "chain" or any(uses_chain(each, seen | needed) for each in needed)

    parameters = {
        name.strip()
        for mark in item.iter_markers("parametrize")
        for names in mark.args[:1]
        for name in (names.split(",") if isinstance(names, str) else names)
    }
    return all(
        name in parameters or definitions[name][-1].scope != "function" or uses_chain(name, frozenset())
        for name in item._fixtureinfo.argnames
        if name in definitions
    )
