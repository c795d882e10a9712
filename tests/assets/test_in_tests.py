"""Assets as scenarios and the fixture write them."""

from pathlib import Path

import pytest

from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.results import Status
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings

VAULT = Path(__file__).parents[2] / "scenarios" / "share_vault" / "share_vault.py"
ASSET = '[[asset]]\nname = "dollar"\nbalances = { alice = 1000 }\n'
DEPLOY = '[deploy]\nargs = ["dollar"]\n'
DEPOSIT = '[[step]]\ncall = "deposit"\ncaller = "alice"\nargs = [300]\n'
TRANSFER = '[[step]]\ncaller = "alice"\ntransfer = { asset = "dollar", to = "bob", amount = 1 }\n'


def runner_of(folder, text):
    path = folder / "vault.scenario.toml"
    path.write_text(f"contract = '{VAULT}'\n{text}", encoding="utf-8")
    return ScenarioRunner(path, Settings())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DEPLOY, "there is no token `dollar`"),
        (ASSET + '[deploy]\nargs = ["self"]', "not deployed yet"),
        (ASSET + ASSET + DEPLOY, "already names a token"),
        (ASSET.replace("dollar", "share") + DEPLOY, "already names a token"),
        (ASSET.replace("alice", "self") + DEPLOY, "is not an actor"),
        (ASSET + 'kind = "erc721"\n' + DEPLOY, "there is no kind `erc721`"),
        (ASSET + DEPLOY + DEPOSIT + "balances = { usd = { alice = 1 } }", "there is no token `usd`"),
        (ASSET + DEPLOY + DEPOSIT + "balances = { share = { dollar = 1 } }", "holds nothing"),
        (ASSET + DEPLOY + DEPOSIT.replace('"alice"', '"dollar"'), "only an actor"),
        (
            ASSET + DEPLOY + DEPOSIT + "fails = 'X'\nmovements = { dollar = { alice = -1 } }",
            "leaves no movements",
        ),
        (ASSET + DEPLOY + TRANSFER.replace("= 1", "= 0"), "a transfer of nothing"),
        (ASSET + DEPLOY + TRANSFER + 'call = "deposit"', "cannot have `transfer`"),
        (ASSET + DEPLOY + TRANSFER + "repeat = 2", "cannot have `repeat`"),
        (ASSET + DEPLOY + '[[step]]\ncaller = "alice"', "`call` is missing"),
        (ASSET + DEPLOY + f"[[step]]\nupgrade = '{VAULT}'", "upgradeable=True"),
    ],
)
def test_a_mistake_is_named_at_its_line(tmp_path, text, cause):
    with pytest.raises(UsageError, match=r"vault.scenario.toml:\d+") as error:
        runner_of(tmp_path, text)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("expectation", "aspect", "actual"),
    [
        ("balances = { dollar = { alice = 701 } }", "balances", "returns 700"),
        (
            "movements = { dollar = { alice = -300, self = 300 } }",
            "movements",
            "moves dollar: alice -300, self +300; share: alice +300",
        ),
    ],
)
def test_a_wrong_expectation_fails_at_its_line(tmp_path, expectation, aspect, actual):
    run = runner_of(tmp_path, ASSET + DEPLOY + DEPOSIT + expectation).run(None)
    assert (run.status, run.difference.aspect, run.difference.actual) == (Status.FAILED, aspect, actual)
    assert run.difference.scenario_line.text == expectation


def test_the_fixture_moves_real_tokens(chain):
    dollar = chain.asset("dollar", balances={"alice": 1000})
    vault = chain.deploy(VAULT, dollar)
    before = chain.snapshot()
    assert vault.connect("alice").deposit(300) == 300
    assert (dollar.balance("alice"), dollar.balance(vault), vault.share.balance("alice")) == (700, 300, 300)
    assert chain.movements == {"dollar": {"alice": -300, "self": 300}, "share": {"alice": 300}}
    vault.share.connect("alice").transfer("bob", 100)
    with chain.fails("InsufficientFunds"):
        dollar.connect("bob").transfer("alice", 1)
    vault.connect("bob").redeem(100)
    assert (dollar.balance("bob"), vault.share.balance("bob")) == (100, 0)
    chain.restore(before)
    assert (dollar.balance("alice"), dollar.balance("bob"), vault.total_shares()) == (1000, 0, 0)
