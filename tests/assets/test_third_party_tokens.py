"""The corpus's vault, with each chain's standard token as its asset in place of our own."""

import json
import shutil
from pathlib import Path

import pytest

from tests.ports.tokens import cosmwasm, evm, near

VAULT = Path(__file__).parents[2] / "scenarios" / "share_vault"
TOKENS = {"evm": evm, "near": near, "cosmwasm": cosmwasm}

pytestmark = pytest.mark.usefixtures("project")


def vault_with(table):
    shutil.copy(VAULT / "share_vault.py", ".")
    text = (VAULT / "share_vault.scenario.toml").read_text()
    Path("vault.scenario.toml").write_text(text.replace("[deploy]", f"{table}\n[deploy]"))
    return "vault.scenario.toml"


def run(cli, tool, chain, faulty=False):
    table = TOKENS[chain].port(Path(), tool, faulty).replace("[port.", "[asset.port.")
    answer = cli("run", vault_with(table), "-t", chain, "--strict", "--json")
    [only] = answer.runs
    return only


@pytest.mark.parametrize("chain", TOKENS)
def test_the_vault_passes_with_the_standard_token(cli, tool, chain):
    result = run(cli, tool, chain)
    assert result["status"] == "passed", json.dumps(result, indent=2)
    assert [port["contract"] for port in result["ports"]] == ["dollar"]


def test_it_is_that_token_which_runs(cli, tool):
    """The faulty one lets what an account receives replace its balance."""
    result = run(cli, tool, "evm", faulty=True)
    assert (result["status"], bool(result["difference"])) == ("failed", True)


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ('[asset.port.sui]\nartifact = "coin"', "a token of `sui` is no contract"),
        ('[[asset.port.evm]]\nartifact = "a.json"', "one table for each target"),
        ('[asset.port.evm]\nartifact = "a.json"\nomits = ["approve"]', "`omits` is not for an asset"),
        ('[asset.port.evm]\nartifact = "a.json"\nstandard = "cw20"', "`cw20` is a standard of `cosmwasm`"),
        ('[asset.port.evm]\nartifact = "a.json"', "a.json"),
    ],
)
def test_a_port_that_cannot_stand_for_an_asset_is_refused_where_it_is_written(cli, table, complaint):
    answer = cli("run", vault_with(table), "-t", "reference")
    assert answer.status == 2
    assert complaint in answer.out + answer.err
    assert "vault.scenario.toml:" in answer.out + answer.err
