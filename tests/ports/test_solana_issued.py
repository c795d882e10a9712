"""The mint that a contract issues, under the `spl` profile against `@fungible`."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from proofforge.compiler.build import pipeline
from proofforge.harnesses.solana.chain import SolanaChain
from proofforge.testkit.running import execution
from tests.ports.test_solana_tokens import SPL, STEPS, project  # noqa: F401 (a fixture)
from tests.snippets import load

ISSUER = """
class Coin(Contract):
    coin = Issued(name="Coin", symbol="COIN", decimals=6)

    def __init__(self, supply: u64) -> None:
        self.coin.mint(caller(), supply)
"""


@pytest.fixture
def issued(monkeypatch):
    """The profile would make a mint and its supply. Here the contract does, and all else is the profile's."""
    artifact, deploy, mints = pipeline.build(load(ISSUER), "solana").artifact, SolanaChain.deploy, []

    def deploy_issuer(chain, step):
        assert chain.upload(step) is None
        outcome = deploy(chain, replace(step, artifact=artifact, name="issuer"))
        mints.append(chain.assets.mints["issuer"])
        chain.book.add("mint", mints[-1])
        chain.assets.mints = {}  # To the model it is no asset, and has no movements.
        return replace(outcome, movements=())

    monkeypatch.setattr(SolanaChain, "deploy", deploy_issuer)
    here = SimpleNamespace(stream=lambda job, *args, time_limit: iter(job(*args)))
    monkeypatch.setattr(execution, "shared_worker", lambda: here)
    return mints


def test_it_passes_the_scenario_and_the_fuzzer(issued, cli):
    Path("spl.scenario.toml").write_text(SPL + STEPS)
    for command in (["run"], ["fuzz", "--examples", 5, "--seed", 1]):
        issued.clear()
        answer = cli(*command, "spl.scenario.toml", "-tsolana")
        assert (answer.status, bool(issued)) == (0, True), answer.out + answer.err
