"""The lifetime of a test's chains. It needs nothing that reads scenarios or ports, and imports none of it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import pytest

from proofforge.harnesses.protocol import Inapplicable, Unavailable
from proofforge.pytest_plugin.choices import choices_of
from proofforge.testkit.fixture.chain import Chain
from proofforge.testkit.running.selection import Lane


def one_chain(request: pytest.FixtureRequest) -> Iterator[Chain]:
    with closing(_new_chain(request, request.getfixturevalue("proofforge_lane"))) as chain:
        vars(request.node)["conformance_chain"] = chain
        yield chain
        del vars(request.node)["conformance_chain"]
        _keep_counts(request, chain)


def chain_opener(request: pytest.FixtureRequest) -> Iterator[Callable[[str], Chain]]:
    with ExitStack() as stack:

        def open_chain(target: str) -> Chain:
            chain = stack.enter_context(
                closing(_new_chain(request, choices_of(request.config).lane_for(target)))
            )
            stack.callback(_keep_counts, request, chain)
            return chain

        yield open_chain


def _new_chain(request: pytest.FixtureRequest, lane: Lane | None) -> Chain:
    choices = choices_of(request.config)

    def give_up(error: Unavailable | Inapplicable) -> None:
        reason = f"{type(error).__name__.lower()}: {error}"
        raise (
            pytest.fail.Exception(reason, pytrace=False) if choices.strict else pytest.skip.Exception(reason)
        )

    return Chain(lane, choices.settings, (request.path.parent, request.config.rootpath), give_up)


def _keep_counts(request: pytest.FixtureRequest, chain: Chain) -> None:
    counts = vars(request.node).setdefault("conformance_counts", [])
    counts += (each.to_json() for each in chain._debugger.coverage())
