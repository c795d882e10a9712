"""`deploy` binds a token on anvil, and takes the governed vault through its two upgrades."""

import json
import shutil
from pathlib import Path

import pytest
from eth_account import Account

from proofforge.cli import dispatch
from proofforge.harnesses.evm.codec import selector
from proofforge.harnesses.evm.proxy import IMPLEMENTATION_SLOT
from proofforge.harnesses.nodes.evm.courier import EvmCourier
from tests.nodes.running import CORPUS
from tests.nodes.test_deploy import _project, funded  # noqa: F401
from tests.nodes.test_resume import Killed, journals

# ruff: noqa: F811 (the fixtures are imported)


class Site:
    def __init__(self, url, chain, capfd):
        self.url, self.chain, self.rpc, self._capfd = url, chain, chain.rpc, capfd
        shutil.copytree(CORPUS / "governed_vault", "vault")
        shutil.copy(CORPUS / "asset_rules" / "open_tap.py", "vault")

    def deploy(self, name, *args, upgrade=None):
        """The exit status, and the record's path or else all that was printed."""
        more = [*(f"--arg={arg}" for arg in args), *([f"--upgrade={upgrade}"] if upgrade else [])]
        status = dispatch(["deploy", f"vault/{name}.py", "-t", "evm", "--rpc", self.url, *more])
        printed = "".join(self._capfd.readouterr())
        return status, printed if status else Path(printed.partition("wrote ")[2].splitlines()[0])

    def vault(self):
        self.token = read(self.deploy("open_tap")[1])["address"]
        return self.deploy("vault_v1", f"usd={self.token}", f"governor={self.chain.address}", "cap=500")[1]

    def transact(self, to, signature, *words):
        data = selector(signature) + b"".join(word.to_bytes(32) for word in words)
        request = {"from": self.chain.address, "to": to, "data": f"0x{data.hex()}"}
        answer = self.rpc("eth_call", request, "latest")
        self.rpc.mined(self.rpc("eth_sendTransaction", request))
        return answer

    def sent(self):
        return int(self.rpc("eth_getTransactionCount", self.chain.address, "latest"), 16)

    def runs(self, record):
        held = self.rpc("eth_getStorageAt", record["address"], hex(IMPLEMENTATION_SLOT), "latest")
        return int(held, 16) == int(record["implementation"], 16)


def read(path):
    return json.loads(path.read_text())


@pytest.fixture
def site(funded, capfd):
    return Site(*funded("evm"), capfd)


def test_the_governed_vault_keeps_its_deposit_through_two_upgrades(site):
    first = site.vault()
    vault, me = read(first)["address"], int(site.chain.address, 16)
    assert site.runs(read(first))
    site.transact(site.token, "draw(uint128)", 1000)
    site.transact(site.token, "approve(address,uint256)", int(vault, 16), 400)
    site.transact(vault, "deposit(uint128)", 400)

    before = site.sent()
    status, printed = site.deploy("vault_v2", "fee=10001", upgrade=first)
    assert (status, "the upgrade fails with `FeeTooHigh`" in printed, site.runs(read(first))) == (
        1,
        True,
        True,
    )
    _, second = site.deploy("vault_v2", "fee=1000", upgrade=first)
    assert site.sent() == before + 2  # One implementation serves both attempts.
    _, third = site.deploy("vault_v3", upgrade=second)

    assert [site.runs(read(each)) for each in (first, second, third)] == [False, False, True]
    assert (read(third)["address"], read(third)["upgrades"]) == (vault, read(second)["codeSha256"])
    assert int(site.transact(vault, "current_fee()"), 16) == 500
    site.transact(vault, "withdraw(uint128)", 400)
    assert int(site.transact(site.token, "balanceOf(address)", me), 16) == 600 + 380
    assert journals() == []


def test_what_cannot_succeed_is_refused_before_anything_is_paid_for(site, monkeypatch):
    first = site.vault()
    _, second = site.deploy("vault_v2", "fee=1", upgrade=first)
    [plain] = Path("deployments/OpenTap").rglob("*.json")
    before, me = site.sent(), site.chain.address
    assert "is there a later record?" in site.deploy("vault_v3", upgrade=first)[1]
    assert "has no proxy" in site.deploy("open_tap", upgrade=plain)[1]
    assert f"no contract at {me}" in site.deploy("vault_v1", f"usd={me}", "governor=", "cap=1")[1]
    monkeypatch.setenv("ETH_PRIVATE_KEY", Account.create().key.hex())
    assert "fails with `NotDeployer`" in site.deploy("vault_v3", upgrade=second)[1]
    assert (site.sent(), journals()) == (before, [])


def test_an_upgrade_that_is_cut_short_after_each_transaction_goes_on(site, monkeypatch):
    first, send, sent = site.vault(), EvmCourier.send, set()

    def dying(self, signed):
        send(self, signed)
        if signed.hash not in sent:
            sent.add(signed.hash)
            raise Killed

    before = site.sent()
    monkeypatch.setattr(EvmCourier, "send", dying)
    for _ in range(2):
        with pytest.raises(Killed):
            site.deploy("vault_v2", "fee=1", upgrade=first)
    status, second = site.deploy("vault_v2", "fee=1", upgrade=first)
    assert (status, site.sent(), journals()) == (0, before + 2, [])
    assert site.runs(read(second)) and set(read(second)["transactions"]) == sent
