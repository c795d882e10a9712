"""A fuzz run that could not have found a difference is no pass."""

from pathlib import Path

import pytest

HEAD = "from proofforge import Contract, entry, u64\n\nclass Quiet(Contract):\n    n: u64\n"
ADD = "    @entry\n    def add(self, x: u64) -> None:\n"
GATE = "    def __init__(self, a: u64) -> None:\n        assert a % 1_000_003 * 7 == 864_200, 'Config'\n"
SPIN = "        for _ in range(200):\n            for _turn in range(200):\n                self.n ^= x\n"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (GATE + ADD + "        self.n += x\n", "every deployment failed (1 with 'Config')"),
        (ADD + "        self.n += x\n", "nothing was observable"),
        (ADD + "        assert self.n > 0, 'Closed'\n", "every call failed ("),
        (ADD + SPIN, "every call ran too long"),
    ],
    ids=["no deployment", "nothing observable", "no success", "all dropped"],
)
def test_it_fails_and_says_why(cli, body, cause):
    Path("quiet.py").write_text(HEAD + body)
    answer = cli("fuzz", "quiet.py", "-t", "near", "--examples", 1, "--seed", 1)
    assert answer.status == 1
    assert f"nothing was fuzzed for near at -O1 on wasmtime: {cause}" in answer.err
