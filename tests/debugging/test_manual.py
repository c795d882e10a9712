"""The page on debugging shows what its examples give."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from proofforge.testkit.fixture.chain import CallFailed, Chain
from proofforge.testkit.running.selection import Settings

PAGE = (Path(__file__).parents[2] / "docs" / "debugging.md").read_text(encoding="utf-8")
BLOCKS = dict(re.findall(r'^```\w+ title="(.*?)"\n(.*?)^```', PAGE, re.DOTALL | re.MULTILINE))


def test_the_examples_run_and_give_what_is_shown(pytester):
    pytester.makepyfile(**{name: text for name, text in BLOCKS.items() if name.endswith(".py")})
    with closing(Chain(None, Settings(), [pytester.path])) as chain:
        jar = chain.deploy("jar.py").connect("alice")
        with pytest.raises(CallFailed) as failed:
            jar.deposit(3)
        assert failed.value.__notes__ == [BLOCKS["stack"].rstrip()]
        jar.deposit(1500)
        assert str(chain.trace) == BLOCKS["trace"].rstrip()
    pytester.runpytest_subprocess("--target", "reference").assert_outcomes(passed=2)
