"""The token that a contract issues, under the `nep141` profile against `@fungible`."""

from pathlib import Path

from tests.near.market import token_code
from tests.ports.test_evm_and_near_tokens import START, TRANSFERS, project  # noqa: F401 (a fixture)

PORT = '[port.near]\nartifact = "issued.wasm"\nstandard = "nep141"\n'


def test_it_passes_the_scenario_and_the_fuzzer(play, cli):
    Path("issued.wasm").write_bytes(token_code("ours"))
    answer = play(START.format(port=PORT) + TRANSFERS, "-t", "near", "--ports-only")
    assert answer.status == 0, answer.out + answer.err
    answer = cli("fuzz", "case.scenario.toml", "-t", "near", "--seed", 1, "--examples", 5)
    assert (answer.status, "5 compared" in answer.out) == (0, True), answer.out + answer.err
