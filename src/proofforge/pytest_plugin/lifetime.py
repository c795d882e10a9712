"""The `chain` fixture's lifetime. It needs nothing that reads scenarios or ports, and imports none of it."""

from collections.abc import Iterator
from contextlib import closing

import pytest

from proofforge.harnesses.protocol import Inapplicable, Unavailable
from proofforge.pytest_plugin.choices import choices_of
from proofforge.testkit.fixture.chain import Chain


def open_chain(request: pytest.FixtureRequest) -> Iterator[Chain]:
    choices = choices_of(request.config)

    def give_up(error: Unavailable | Inapplicable) -> None:
        reason = f"{type(error).__name__.lower()}: {error}"
        raise (
            pytest.fail.Exception(reason, pytrace=False) if choices.strict else pytest.skip.Exception(reason)
        )

    folders = (request.path.parent, request.config.rootpath)
    with closing(
        Chain(request.getfixturevalue("proofforge_lane"), choices.settings, folders, give_up)
    ) as chain:
        vars(request.node)["conformance_chain"] = chain
        yield chain
        del vars(request.node)["conformance_chain"]
        vars(request.node)["conformance_counts"] = [each.to_json() for each in chain._debugger.coverage()]
