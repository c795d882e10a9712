"""What the strategies draw is what the fixture takes."""

from pathlib import Path

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from proofforge.strategies import Strategies
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.messages.wording import read_arguments

SCENARIOS = Path(__file__).parents[2] / "scenarios"
BANK = Strategies("contracts/bank.py", actors=["carol"])
QUICK = settings(max_examples=25, derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    "name", ["aggregates", "bounded_lists", "optionals", "enums", "signed", "strings", "hashes"]
)
def test_every_kind_of_argument_can_be_sent(name):
    strategies = Strategies(SCENARIOS / name / f"{name}.py")
    methods = {each.name: each for each in strategies._interface.entrypoints}

    @QUICK
    @given(strategies.calls(*methods))
    def is_read(call):
        assert len(read_arguments(methods[call.method], call.arguments)) == len(call.arguments)

    is_read()


def test_the_ends_of_a_type_are_reached():
    assert find(BANK.of("i8"), lambda n: n < -127, settings=settings(QUICK, max_examples=300)) == -128
    full = find(BANK.of("Note"), lambda note: len(note["amounts"]) == 3 and note["to"], settings=QUICK)
    assert full == {"amounts": [0, 0, 0], "to": "carol"}
    assert find(BANK.arguments("withdraw", amount=st.just(7)), bool, settings=QUICK) == {"amount": 7}


@pytest.mark.parametrize(
    ("ask", "hint"),
    [
        (lambda: BANK.of("Noet"), "Note"),
        (lambda: BANK.arguments("depost"), "deposit"),
        (lambda: BANK.parameter("deposit", "amonut"), "amount"),
        (lambda: BANK.arguments("deposit", amonut=st.just(1)), "amount"),
        (lambda: Strategies("absent.py").calls(), "no such file"),
    ],
)
def test_a_wrong_name_is_refused(ask, hint):
    with pytest.raises(UsageError, match=hint):
        ask()
