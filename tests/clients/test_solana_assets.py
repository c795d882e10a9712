"""Generated and stock clients bind, pay and read tokens on Solana, and outlive an upgrade."""

import json
import subprocess
from pathlib import Path

import pytest
from solders.account import Account

from proofforge.cli import dispatch
from proofforge.compiler.build import pipeline
from proofforge.harnesses.protocol import MAIN, Call, CreateAsset, Deploy, ReadBalance, Upgrade
from proofforge.harnesses.solana import tokens
from tests.clients import rigs
from tests.clients.cases import SCENARIOS
from tests.clients.drivers import PythonDriver, TypeScriptDriver, compile_typescript, untagged
from tests.clients.test_stock_clients import seen_by_anchor
from tests.snippets import load

FIRST = """
from typing import Literal
from proofforge import *

class Till(Contract, upgradeable=True):
    usd: Asset
    receipt = Issued(name="Receipt", symbol="R", decimals=2)

    def __init__(self, usd: Asset) -> None:
        self.usd = usd

    @entry
    def pay(self, amount: Paid[Literal["usd"]], to: Address) -> None:
        assert amount != 13, "Unlucky"
        self.receipt.mint(to, amount)

    @entry
    def ring(self) -> bool:
        return False
"""
SECOND = (
    FIRST.replace("class Till", "class Rang(Event):\n    who: Address\n\nclass Till")
    .replace("        assert amount", '        assert amount > 0, "Nothing"\n        assert amount')
    .replace("return False", "self.rings[caller()] += 1\n        self.last = caller()")
    + "        emit(Rang(caller()))\n        return True\n    rings: Map[Address, u8]\n    last: Address\n"
)
both_kinds = pytest.mark.parametrize("kinds", [frozenset(), frozenset({"token-2022"})], ids=["spl", "2022"])


def generated(folder, language):
    (source := folder / "till.py").write_text(FIRST, encoding="utf-8")
    assert dispatch(["generate", str(source), "--lang", language, "-o", str(folder / "out"), "-tsolana"]) == 0
    [package] = (each for each in (folder / "out").iterdir() if each.is_dir())
    return package


@pytest.fixture(scope="module", params=["python", "typescript"])
def driver(request, tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("till"), {"__init__": "initialize"}
    package = generated(folder, request.param)
    if request.param == "python":
        return PythonDriver(package.parent, package.name, "Till", names)
    compile_typescript(request, folder)
    return TypeScriptDriver(
        request.getfixturevalue("node_driver"), package.parent, package.name, "Till", names
    )


class Solana(rigs.Solana):
    """The till, initialised by the client. The drivers pick the chain by this class's name."""

    def __init__(self, driver, kinds=frozenset()):
        super().__init__(pipeline.build(load(FIRST), "solana").artifact)
        self.driver, self.requests = driver, 0
        self.chain.create_asset(CreateAsset("dollar", (("alice", 100),), kinds=kinds))
        self.step = Deploy(self.artifact)
        self.upload(self.step)
        assert driver.send(self, "__init__", [self.address("dollar")], 0) == {"result": None, "events": []}
        self.step = Call("", caller="alice")

    def transport(self, request):
        self.requests += 1
        return super().transport(request)

    def pay(self, amount):
        params = zip(self.artifact.interface.method("pay").params, (amount, "bob"), strict=True)
        args = [self.driver.value(param.type, value, self) for param, value in params]
        return self.driver.send(self, "pay", args, 0).get("failure")

    def balances(self):
        pairs = (("dollar", "alice"), ("dollar", MAIN), (MAIN, "bob"))
        return [self.chain.read_balance(ReadBalance(*pair)).returns for pair in pairs]


@both_kinds
def test_a_client_finds_a_token_s_accounts_or_is_told_the_token(driver, kinds):
    till = Solana(driver, kinds)
    assert [till.pay(amount) for amount in (30, 13, 71)] == [None, "Unlucky", "InsufficientFunds"]
    program = till.chain.cluster.account(till.chain.book.key("dollar")).owner
    till.assets, till.requests = [("usd", till.address("dollar"), str(program))], 0
    assert (till.pay(5), till.requests, till.balances()) == (None, 2, [65, 35, 35])


def test_a_client_names_a_token_s_refusal(driver):
    till = Solana(driver)
    mint = till.chain.book.key("dollar")
    holding = tokens.associated_address(till.chain.book.key("alice"), mint, tokens.PROGRAMS[tokens.TOKEN])
    svm = till.chain.cluster.svm
    account = svm.get_account(holding)
    frozen = account.data[:108] + b"\2" + account.data[109:]
    svm.set_account(holding, Account(account.lamports, frozen, account.owner))
    assert till.pay(1) == "PaymentFailed"


def test_a_client_works_after_an_upgrade_that_needs_more_of_it(driver):
    till = Solana(driver)
    second = pipeline.build(load(SECOND), "solana", upgrade_from=till.artifact).artifact
    assert till.chain.upgrade(Upgrade(second)).failure is None
    assert driver.send(till, "ring", [], 0) == {"result": True, "events": []}
    assert (till.pay(13), till.pay(7), till.balances()) == ("Unlucky", None, [93, 7, 7])


def test_a_client_knows_the_issued_mint(driver):
    till = Solana(driver)
    if isinstance(driver, PythonDriver):
        seen = driver.package.runtime.Solana(*till.connection()).issued_mint
    else:
        runtime = json.dumps(Path(driver.address["folder"], "runtime", "index.js").as_uri())
        asked = "new runtime.Solana(...process.argv.slice(1)).issuedMint()"
        script = f"import({runtime}).then((runtime) => {asked}).then(console.log)"
        seen = subprocess.check_output(
            ["node", "-e", script, *till.connection()], text=True, timeout=60
        ).strip()
    assert seen == str(till.chain.assets.mints[MAIN])


@both_kinds
def test_anchor_pays_the_vault_and_spl_token_moves_its_shares(node_project, kinds):
    vault = pipeline.load_contract(SCENARIOS / "share_vault" / "share_vault.py")
    dollar = CreateAsset("dollar", (("alice", 1000),), kinds=kinds)
    seen = untagged(seen_by_anchor(node_project / "with_spl_token.mjs", vault, dollar)[0])
    assert seen == {
        "errors": [],
        "mint": [6, 300, True, None],
        "shares": [200, 60, 260],
        "dollars": 260,
        "held": "260",
    }
