"""cw20-base, held against `@fungible` by the profile `cw20`."""

import tomllib
from pathlib import Path

import pytest

from tests.ports.tokens import cosmwasm

MODEL = 'contract = "@fungible"\n'
SCHEMA = 'schema = "token.json"\n'
STEPS = """
step = [
  { call = "transfer", caller = "alice", args = ["bob", 30], returns = true },
  { call = "transfer", caller = "bob", args = ["alice", 31], fails = "Insufficient" },
  { call = "transfer_from", caller = "carol", args = ["alice", "bob", 1], fails = "NotAllowed" },
  { call = "approve", caller = "alice", args = ["carol", 50] },
  { call = "approve", caller = "alice", args = ["carol", 20] },
  { call = "transfer_from", caller = "carol", args = ["alice", "bob", 21], fails = "NotAllowed" },
  { call = "transfer_from", caller = "carol", args = ["alice", "bob", 15] },
  { call = "approve", caller = "alice", args = ["alice", 1] },
  { call = "transfer_from", caller = "bob", args = ["alice", "bob", 0] },
  { call = "allowance", args = ["alice", "carol"], returns = 5 },
  { call = "balance_of", args = ["bob"], returns = 45 },
  { call = "total_supply", returns = 100 },
]
deploy = { caller = "alice", args = [100] }
"""
ISSUED = """
from typing import Literal
from proofforge import Address, Contract, Issued, List, String, Struct, u8, u128

class Holding(Struct):
    address: Address
    amount: u128

class Coin(Contract):
    coin = Issued(name="Token", symbol="TOKEN", decimals=6, max_supply=2**128 - 1)

    def __init__(
        self,
        name: String[Literal[8]],
        symbol: String[Literal[8]],
        decimals: u8,
        initial_balances: List[Holding, Literal[1]],
    ) -> None:
        for each in initial_balances:
            self.coin.mint(each.address, each.amount)
"""


@pytest.fixture
def token(project, tool):
    return lambda faulty=False: MODEL + STEPS + cosmwasm.port(project, tool, faulty)


@pytest.mark.parametrize("schema", ["", SCHEMA], ids=["bare", "schema"])
def test_it_equals_the_model(token, on_each, schema):
    on_each(token() + schema)


def test_each_waiver_excuses_a_difference(token, play):
    [run] = play(token(), "-tcosmwasm", "--json").runs
    differed = {each["method"]: each["differed"] for each in run["waivers"]}
    assert differed == {"__init__": 1, "approve": 1, "transfer_from": 1}


@pytest.mark.parametrize("faulty", [False, True], ids=["genuine", "faulty"])
def test_fuzzing_finds_only_the_planted_fault(project, tool, cli, faulty):
    deployment = 'deploy = { caller = "alice", args = [100] }\n'
    Path("case.scenario.toml").write_text(MODEL + deployment + cosmwasm.port(project, tool, faulty) + SCHEMA)
    options = ("-tcosmwasm", "--executor", "wasmtime", "--seed", 1, "--examples", 10)
    answer = cli("fuzz", "case.scenario.toml", *options)
    assert answer.status == faulty, answer.out + answer.err
    if faulty:
        [finding] = (path for path in project.rglob("*.scenario.toml") if path.name != "case.scenario.toml")
        assert "transfer" in [step["call"] for step in tomllib.loads(finding.read_text())["step"]]
    else:
        assert "10 compared" in answer.out


def test_without_a_model_it_has_its_own_names(project, tool, play):
    cosmwasm.port(project, tool)
    scenario = """
    [port.cosmwasm]
    artifact = "cw20.wasm"
    schema = "token.json"
    addresses = ["address", "recipient", "accounts"]
    events.transfer.types = { to = "Address", amount = "u128" }

    [deploy.args]
    name = "Token"
    symbol = "TOK"
    decimals = 6
    initial_balances = [{ address = "deployer", amount = 9 }]

    [[step]]
    call = "transfer"
    args = { recipient = "bob", amount = 4 }
    events = [{ transfer = { to = "bob", amount = 4 } }]

    [[step]]
    call = "token_info"
    returns = { name = "Token", symbol = "TOK", decimals = 6, total_supply = 9 }
    """
    answer = play(scenario, "-tcosmwasm")
    assert answer.status == 0, answer.out + answer.err


def test_a_message_that_goes_before_is_undone_if_the_call_fails(project, tool, play):
    cosmwasm.port(project, tool)
    scenario = """
    step = [
      { call = "transfer", args = { recipient = "bob", amount = 9 }, fails = "Short" },
      { call = "transfer", args = { recipient = "bob", amount = 8 } },
      { call = "balance", args = ["deployer"], returns = { balance = 0 } },
    ]

    [port.cosmwasm]
    artifact = "cw20.wasm"
    schema = "token.json"
    addresses = ["address", "recipient"]
    methods.transfer.before = { burn = { amount = "1" } }
    errors.Short.message = "Cannot Sub"

    [deploy.args]
    name = "Token"
    symbol = "TOK"
    decimals = 6
    initial_balances = [{ address = "deployer", amount = 9 }]
    """
    answer = play(scenario, "-tcosmwasm")
    assert answer.status == 0, answer.out + answer.err


def test_an_issued_token_passes_the_profile(tmp_path, monkeypatch, on_each, cli):
    monkeypatch.chdir(tmp_path)
    Path("issued.py").write_text(ISSUED)
    assert cli("build", "issued.py", "-tcosmwasm").status == 0
    port = '[port.cosmwasm]\nartifact = "build/Coin/wasm-cosmwasm/contract.wasm"\nstandard = "cw20"\n'
    on_each(MODEL + STEPS + port)
