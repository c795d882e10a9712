"""Assets and upgrades on the mock of NEAR's sandbox, through its executor and through `deploy`."""

import json
from pathlib import Path

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.targets.registry import find_target
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings
from tests.nodes.running import CORPUS
from tests.nodes.test_deploy import CONTRACT, OnNear, _project, deploy, funded  # noqa: F401 (fixtures)

MIGRATION = """
    added: u64

    @migrate
    def add(self, more: u64) -> None:
        assert more != 13, "Unlucky"
        self.seed += more
"""


@pytest.mark.parametrize("name", ["governed_vault", "upgrade_rules", "share_vault"])
def test_traces_equal_the_reference(node, name):
    runner = ScenarioRunner(CORPUS / name / f"{name}.scenario.toml", Settings())
    subject, builds = runner.subject, runner.build(find_target("near"), runner.recipe(), optimize=True)
    steps = subject.script.steps_with({key: built.artifact for key, built in builds.items()})
    trace = node("near-sandbox").run(steps)
    mismatch = subject.comparison.first_mismatch(trace, subject.reference, "reference")
    assert (mismatch and subject.difference(mismatch), len(trace)) == (None, len(steps))


@pytest.fixture
def upgrade(capfd):
    def run(url, record, more):
        arguments = ["-tnear", "--rpc", url, "--upgrade", str(record), f"--arg=more={more}"]
        return dispatch(["deploy", "seeded.py", *arguments]), "".join(capfd.readouterr())

    return run


@pytest.mark.parametrize("way", ["by its deployer", "by its key", "on the signer's own account"])
def test_deploy_upgrades_a_record_once(node, funded, deploy, upgrade, monkeypatch, way):  # noqa: F811
    url, chain = funded("near")
    source = CONTRACT.replace("(Contract)", "(Contract, upgradeable=True)") if "deployer" in way else CONTRACT
    Path("seeded.py").write_text(source)
    assert deploy("near", url, *["--account", chain.address] * ("own" in way))[0] == 0
    [first] = Path("deployments").rglob("*.json")
    record = json.loads(first.read_text())
    Path("seeded.py").write_text(source.replace("u64, view", "migrate, u64, view") + MIGRATION)

    with monkeypatch.context() as patched:
        stranger = OnNear(node("near-sandbox"))
        patched.setenv("NEAR_ACCOUNT_ID", stranger.address)
        patched.setenv("NEAR_PRIVATE_KEY", stranger.secret)
        before = stranger.rpc.client.balance(stranger.address)
        status, printed = upgrade(url, first, 1)
        assert (status, ("NotDeployer" if "deployer" in way else "Access key") in printed) == (1, True)
        assert stranger.rpc.client.balance(stranger.address) == before

    status, printed = upgrade(url, first, 13)
    assert (status, "fails with `Unlucky`" in printed, chain.get(record)) == (1, True, 42)
    status, printed = upgrade(url, first, 8)
    assert (status, chain.get(record)) == (0, 50), printed
    status, printed = upgrade(url, first, 8)
    assert (status, "does not run the build" in printed, chain.get(record)) == (1, True, 50)
    [second] = set(Path("deployments").rglob("*.json")) - {first}
    assert (upgrade(url, second, 1)[0], chain.get(record)) == (0, 51)


def test_deploy_binds_an_asset_and_registers_with_its_token(funded, capfd):  # noqa: F811
    url, chain = funded("near")
    token, vault = f"plaintoken.{chain.address}", f"sharevault.{chain.address}"
    for path, argument in (
        (CORPUS.parent / "testkit" / "assets" / "plain_token.py", "supply=5"),
        (CORPUS / "share_vault" / "share_vault.py", f"usd={token}"),
    ):
        assert dispatch(["deploy", str(path), "-tnear", "--rpc", url, "--arg", argument]) == 0, (
            capfd.readouterr()
        )
    assert chain.rpc.client.view(vault, "asset_tokens") == {"usd": token}
    assert chain.rpc.client.view(token, "storage_balance_of", {"account_id": vault})["available"] == "0"
