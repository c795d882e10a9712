"""What is refused of a contract with assets: by the front end, by the verifier, and by one target."""

from dataclasses import replace
from pathlib import Path

import pytest

from proofforge.compiler.build.pipeline import build, check_module, load_contract
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.contract.interface import Paid
from proofforge.compiler.ir import json_form
from proofforge.compiler.ir import nodes as n
from tests.snippets import load

VAULT = """
class Vault(Contract):
    usd: Asset
    share = Issued(name="Share", symbol="SHR", decimals=6)

    def __init__(self, usd: Asset) -> None:
        self.usd = usd

    @entry
    def deposit(self, amount: Paid[Literal["usd"]]) -> None:
        self.share.mint(caller(), amount)
"""


def messages(action, *args):
    with pytest.raises(Refusal) as refusal:
        action(*args)
    return [each.message for each in refusal.value.diagnostics]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("self.usd = usd", "pass", "nothing binds the asset `usd`"),
        ("usd: Asset)", "usd: Asset, spare: Asset)", "`spare` is bound to no variable"),
        ("self.usd = usd", "if block_time() > 0: return\n        self.usd = usd", "cannot be bound here"),
        (
            '@entry\n    def deposit(self, amount: Paid[Literal["usd"]])',
            "@view\n    def peek(self, amount: u128)",
            "may not",
        ),
        ("self.share.mint(caller(), amount)", "self.__init__(caller())", "is not a value"),
    ],
)
def test_an_asset_is_bound_exactly_once_and_no_view_moves_it(old, new, message):
    assert any(message in each for each in messages(load, VAULT.replace(old, new)))


def test_the_json_form_keeps_assets():
    module = load(VAULT)
    assert check_module(json_form.parse_module(json_form.dump_module(module), "vault.json")) == module


def with_deposit(module, **changes):
    return replace(module, functions=(module.init, replace(module.entrypoints[0], **changes)))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda m: with_deposit(m, paid=(Paid("amount", "eur"),)), "unknown asset"),
        (lambda m: with_deposit(m, paid=(Paid("other", "usd"),)), "u128 parameters"),
        (
            lambda m: with_deposit(m, body=(n.Store(n.Place(m.assets[0].held), n.Const(9, t.U128)),)),
            "lowering stage",
        ),
        (
            lambda m: with_deposit(
                m, body=(n.MoveAsset(n.AssetOp.MINT, "usd", n.Const("", t.ADDRESS), n.Const(1, t.U128)),)
            ),
            "only an issued",
        ),
        (lambda m: with_deposit(m, body=(n.CapabilityCall((), "asset.hold", "send", ()),)), "no operations"),
        (lambda m: replace(m, state=()), "lacks the counters"),
    ],
)
def test_ir_cannot_move_tokens_behind_the_ledger(spoil, message):
    assert any(message in each for each in messages(check_module, spoil(load(VAULT))))


@pytest.mark.parametrize(
    ("target", "name"), [("evm", "transfer"), ("near", "ft_transfer"), ("cosmwasm", "transfer")]
)
def test_a_method_may_not_hide_one_of_the_token_standard(target, name):
    [message] = messages(build, load(VAULT.replace("def deposit", f"def {name}")), target)
    assert f"its own token, with the method `{name}`" in message


@pytest.mark.parametrize("target", ["evm", "solana", "near", "cosmwasm", "aptos", "sui"])
def test_the_manifest_lists_what_the_contract_uses_and_not_what_its_standard_does(target):
    module = load_contract(Path(__file__).parents[2] / "scenarios" / "asset_rules" / "open_tap.py")
    assert set(build(module, target).artifact.metadata["capabilities"]) == {
        "asset.issue",
        "caller.sender",
    }
