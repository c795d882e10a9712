"""`deploy` binds assets and upgrades on Aptos. The node and the CLI are mocks over the embedded VM."""

import hashlib
import json
from contextlib import closing
from pathlib import Path

import pytest

from proofforge.cli import dispatch
from proofforge.harnesses.nodes.aptos.client import Rest
from proofforge.harnesses.protocol import Inapplicable
from tests.nodes.running import CORPUS, assert_passes, prepared
from tests.nodes.test_deploy import CONTRACT, _project, deploy, funded  # noqa: F401 (fixtures)

SECOND = CONTRACT.replace("u64, view", "migrate, u64, view").replace(
    "    admin:", "    bonus: u64\n    admin:"
)
SECOND = SECOND.replace("return self.seed", "return self.seed + self.bonus")
SECOND += """
    @migrate
    def grant(self, bonus: u64) -> None:
        assert bonus > 0, "NoBonus"
        self.bonus += bonus
"""


def record_of(printed):
    return Path(printed.partition("wrote ")[2].splitlines()[0])


@pytest.fixture
def upgrading(funded, deploy, capfd):  # noqa: F811
    """Deploys the first version. Gives its record, its chain, and what upgrades a record."""
    url, chain = funded("aptos")
    Path("second.py").write_text(SECOND)

    def upgrade(record, bonus):
        status = dispatch(
            ["deploy", "second.py", "-taptos", "--rpc", url, f"--upgrade={record}", f"--arg=bonus={bonus}"]
        )
        return status, "".join(capfd.readouterr())

    return record_of(deploy("aptos", url)[1]), chain, upgrade


def test_a_failed_migration_changes_nothing_and_a_record_serves_once(upgrading):
    first, chain, upgrade = upgrading
    deployed = json.loads(first.read_text())
    status, printed = upgrade(first, 0)
    assert (status, "the upgrade fails with `NoBonus`" in printed, chain.get(deployed)) == (1, True, 42)
    status, printed = upgrade(first, 5)
    assert (status, chain.get(deployed)) == (0, 47), printed
    second = record_of(printed)
    status, printed = upgrade(first, 5)
    assert (status, "is not the build that the record describes" in printed) == (1, True)
    assert (upgrade(second, 100)[0], chain.get(deployed)) == (0, 147)


def test_a_stranger_is_refused_and_a_record_needs_no_digest(upgrading, funded, monkeypatch):  # noqa: F811
    first, chain, upgrade = upgrading
    deployed = json.loads(first.read_text())
    del deployed["bytecodeSha256"]
    first.write_text(json.dumps(deployed))
    funded("aptos")
    assert "the upgrade fails with `NotDeployer`" in upgrade(first, 5)[1]
    monkeypatch.setenv("APTOS_PRIVATE_KEY", chain.secret)
    assert (upgrade(first, 5)[0], chain.get(deployed)) == (0, 47)


def test_it_binds_an_asset_and_records_the_issued_token(funded, capfd):  # noqa: F811
    url, _ = funded("aptos")

    def deploy_with(token):
        treasury = str(CORPUS / "asset_rules/treasury.py")
        status = dispatch(
            ["deploy", treasury, "-taptos", "--rpc", url, "--arg=start=8", f"--arg=usd={token}"]
        )
        return status, "".join(capfd.readouterr())

    assert "its fungible asset's metadata" in deploy_with("dollar")[1]
    assert "__init__ fails with `BadInput`" in deploy_with("0xb")[1]
    status, printed = deploy_with("0xa")
    assert status == 0, printed
    record = json.loads(record_of(printed).read_text())
    with closing(Rest(url)) as rest:
        assert rest.view(f"{record['address']}::treasury", "counts", [])[0]["supply"] == "8"
    package = bytes.fromhex(record["address"][2:])
    assert record["token"] == "0x" + hashlib.sha3_256(package + b"token\xfe").hexdigest()


def test_the_node_s_executor_upgrades_but_has_no_tokens(node):
    assert_passes(node("aptos-localnet"), "upgrade_rules", "aptos")
    with pytest.raises(Inapplicable, match="tokens"):
        node("aptos-localnet").run(prepared("open_tap", "aptos")[1])
