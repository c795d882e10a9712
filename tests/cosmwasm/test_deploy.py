"""`proofforge deploy`, to a real wasmd node that the tests start on loopback, with no peers."""

import contextlib
import json
import os
import subprocess
from http.server import ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import httpx
import pytest

from proofforge.cli import dispatch
from proofforge.harnesses import tools
from proofforge.harnesses.cosmwasm import addresses, wasmd
from proofforge.harnesses.cosmwasm.app import binary
from proofforge.harnesses.nodes import backoff, courier
from proofforge.harnesses.nodes.cosmwasm import courier as cosmos
from proofforge.harnesses.nodes.cosmwasm.deployer import CosmWasmDeployer
from proofforge.harnesses.nodes.network import free_ports, wait_for
from tests.cosmwasm.raw import encoded
from tests.nodes.mocks.serving import JsonHandler

CONTRACT = """
from proofforge import Address, Contract, entry, u64, view

class Seeded(Contract):
    seed: u64
    admin: Address

    def __init__(self, seed: u64, admin: Address) -> None:
        assert seed > 0, "NoSeed"
        self.seed = 2 * seed
        self.admin = admin

    @entry(payable=True)
    def tip(self) -> None:
        pass

    @view
    def get(self) -> u64:
        return self.seed
"""
PAYER, SECRET = addresses.of_actor("payer"), addresses.key_of("payer").hex()
VAULTS = Path(__file__).parents[2] / "scenarios" / "governed_vault"
TOLD = ("--set", "cosmwasm.denom=stake")
BROADCAST = "/cosmos/tx/v1beta1/txs"


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    (port,), home = free_ports(1), tmp_path_factory.mktemp("wasmd")
    try:
        settings = ("-home", str(home), "-listen", str(port), "-fund", PAYER, "-gas-price", "0.025stake")
        command, environment = wasmd.command(*settings)
    except tools.ToolMissing as missing:
        pytest.skip(str(missing))
    with (
        subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.DEVNULL) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
    ):

        def is_up():
            assert process.poll() is None
            with contextlib.suppress(httpx.TransportError):
                return client.get(f"/cosmos/auth/v1beta1/account_info/{PAYER}").is_success

        try:
            wait_for("wasmd", is_up, pause=0.1)
            yield client
        finally:
            process.kill()


class Gateway:
    """Stands before the node. `on_send(forward)` answers each broadcast."""

    def __init__(self, node):
        self.node, self.on_send, self.limited, self.requests = node, lambda forward: forward(), False, 0
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), JsonHandler)
        self.server.answer = self.answer
        self._before = self._sequence()

    def answer(self, method, path, headers, body):
        def forward():
            reply = self.node.request(method, path, content=body)
            return reply.status_code, reply.content

        self.requests += 1
        if self.limited and self.requests % 2:
            return 429, b"slow down"
        return self.on_send(forward) if (method, path) == ("POST", BROADCAST) else forward()

    def transactions(self):
        """How many the chain has taken, and so charged for, during this test."""
        return self._sequence() - self._before

    def _sequence(self):
        return int(self.node.get(f"/cosmos/auth/v1beta1/account_info/{PAYER}").json()["info"]["sequence"])


@pytest.fixture
def gateway(node):
    made = Gateway(node)
    Thread(target=made.server.serve_forever, args=(0.02,), daemon=True).start()
    yield made
    made.server.shutdown()
    made.server.server_close()


@pytest.fixture
def deploy(gateway, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COSMOS_PRIVATE_KEY", SECRET)
    monkeypatch.delenv("COSMOS_GAS_PRICE", raising=False)
    monkeypatch.setattr(courier, "_FIRST_PAUSE", 0.05)
    Path("seeded.py").write_text(CONTRACT)

    def command(file, *more):
        url = f"http://127.0.0.1:{gateway.server.server_port}"
        status = dispatch(["deploy", str(file), "-t", "cosmwasm", "--rpc", url, *map(str, more)])
        said = " ".join("".join(capsys.readouterr()).split())
        assert SECRET not in said
        return status, said

    def run(*more, seed=21, admin=PAYER):
        return command("seeded.py", "--arg", f"seed={seed}", "--arg", f"admin={admin}", *more)

    run.file = command
    return run


def journals():
    return list(Path("deployments").rglob("*.journal"))


def assert_deployed_once(gateway):
    (record,) = (json.loads(path.read_text()) for path in Path("deployments").rglob("*.json"))
    contract = f"/cosmwasm/wasm/v1/contract/{record['address']}"
    asked = binary(b'{"get":{}}')
    assert gateway.node.get(f"{contract}/smart/{asked}").json() == {"data": "42"}
    info = gateway.node.get(contract).json()["contract_info"]
    assert (info["admin"], info["label"], int(info["code_id"])) == ("", "Seeded", record["codeId"])
    assert (record["deployer"], record["network"], record["initialized"]) == (PAYER, "proofforge-1", True)
    assert (len(record["transactions"]), gateway.transactions(), journals()) == (2, 2, [])
    return record


@pytest.mark.parametrize(("more", "millionths"), [((), 25_000), (("--priority-fee", "5000"), 30_000)])
def test_a_contract_is_deployed_at_the_nodes_price(deploy, gateway, more, millionths):
    assert deploy(*TOLD, *more)[0] == 0
    for sent in assert_deployed_once(gateway)["transactions"]:
        fee = gateway.node.get(f"{BROADCAST}/{sent}").json()["tx"]["auth_info"]["fee"]
        assert fee["amount"] == [
            {"denom": "stake", "amount": str(-(-int(fee["gas_limit"]) * millionths // 10**6))}
        ]


@pytest.mark.parametrize(
    ("more", "admin", "variables", "message"),
    [
        ((), PAYER, {}, "must be told `cosmwasm.denom`"),
        (("--set", "cosmwasm.denom=uosmo"), PAYER, {}, "no coin `uosmo`"),
        (TOLD, "alice", {}, "is not an address"),
        (TOLD, "cosmos1qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqnrql8a", {}, "start with `cosmwasm1`"),
        (TOLD, PAYER, {"COSMOS_PRIVATE_KEY": SECRET + "0"}, "does not hold 32 bytes"),
        (TOLD, PAYER, {"COSMOS_PRIVATE_KEY": "01" * 32}, "send it some funds"),
        (TOLD, PAYER, {"COSMOS_GAS_PRICE": "0.025"}, "an amount and a coin"),
        (TOLD, PAYER, {"COSMOS_GAS_PRICE": "1uosmo"}, "has 0 uosmo"),
    ],
)
def test_a_mistake_costs_nothing(deploy, gateway, monkeypatch, more, admin, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    status, said = deploy(*more, admin=admin)
    assert (status in (1, 2), message in said, gateway.transactions(), journals()) == (True, True, 0, []), (
        said
    )


def test_a_phrase_gives_the_key_that_wallets_give(monkeypatch):
    monkeypatch.delenv("COSMOS_PRIVATE_KEY", raising=False)
    monkeypatch.setenv("COSMOS_MNEMONIC", "abandon " * 11 + "about")
    expected = addresses.read("cosmos19rl4cm2hmr8afy4kldpxz3fka4jguq0auqdal4", "cosmos")
    assert CosmWasmDeployer("http://127.0.0.1").progress.deployer == expected.hex().upper()


def test_an_initialiser_that_would_fail_is_not_sent_and_the_code_is_kept(deploy, gateway):
    status, said = deploy(*TOLD, seed=0)
    assert (status, "fails with `NoSeed`" in said, gateway.transactions()) == (1, True, 1)
    assert deploy(*TOLD)[0] == 0
    assert_deployed_once(gateway)


def test_a_rate_limit_is_waited_out(deploy, gateway, monkeypatch):
    monkeypatch.setattr(backoff, "_FIRST_SECONDS", 0.001)
    gateway.limited = True
    assert deploy(*TOLD)[0] == 0
    assert_deployed_once(gateway)


@pytest.mark.parametrize("reaches_the_node", [True, False])
def test_a_run_that_ends_at_each_transaction_pays_for_none_twice(deploy, gateway, reaches_the_node):
    seen = set()

    def fail_the_first_of_each(forward):
        steps = json.loads(journals()[0].read_text())["steps"]
        # The hash is on disk by the time that its transaction is sent.
        latest = [each["hash"] for step in steps.values() for each in step][-1]
        if latest in seen:
            return forward()
        seen.add(latest)
        if reaches_the_node:
            assert json.loads(forward()[1])["tx_response"]["txhash"] == latest
        return 502, b"the gateway has failed"

    gateway.on_send = fail_the_first_of_each
    assert [deploy(*TOLD)[0] for _ in range(3)] == [1, 1, 0]
    assert set(assert_deployed_once(gateway)["transactions"]) == seen


def test_a_fee_that_was_too_low_is_offered_again(deploy, gateway, monkeypatch):
    monkeypatch.setenv("COSMOS_GAS_PRICE", "0.001stake")
    status, said = deploy(*TOLD)
    assert (status, "set COSMOS_GAS_PRICE" in said) == (1, True)
    monkeypatch.setenv("COSMOS_GAS_PRICE", "0.025stake")
    assert deploy(*TOLD)[0] == 0
    assert_deployed_once(gateway)


def test_an_expired_transaction_is_signed_anew(deploy, gateway, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(cosmos, "_LIFE_BLOCKS", -2)
        gateway.on_send = lambda _: (502, b"the gateway has failed")
        assert deploy(*TOLD)[0] == 1
    gateway.on_send = lambda forward: forward()
    assert deploy(*TOLD)[0] == 0
    assert_deployed_once(gateway)


def vault_on(token):
    return VAULTS / "vault_v1.py", "--arg", f"usd={token}", "--arg", f"governor={PAYER}", "--arg", "cap=500"


def newest_record():
    path = max(Path("deployments").rglob("*.json"), key=lambda each: each.stat().st_mtime_ns)
    return path, json.loads(path.read_text())


def ask(gateway, record, message):
    return gateway.node.get(
        f"/cosmwasm/wasm/v1/contract/{record['address']}/smart/{encoded(message)}"
    ).json()["data"]


def test_the_governed_vault_goes_through_two_upgrades(deploy, gateway):
    assert deploy.file(*vault_on("native:stake"))[0] == 0
    first, _ = newest_record()
    status, said = deploy.file(VAULTS / "vault_v2.py", "--upgrade", first, "--arg", "fee=10001")
    assert (status, "fails with `FeeTooHigh`" in said, gateway.transactions()) == (1, True, 3)
    # The code is paid for, and is not uploaded again.
    assert deploy.file(VAULTS / "vault_v2.py", "--upgrade", first, "--arg", "fee=1000")[0] == 0
    assert deploy.file(VAULTS / "vault_v3.py", "--upgrade", newest_record()[0])[0] == 0
    _, record = newest_record()
    info = gateway.node.get(f"/cosmwasm/wasm/v1/contract/{record['address']}").json()["contract_info"]
    assert (info["admin"], int(info["code_id"]), gateway.transactions()) == (PAYER, record["codeId"], 6)
    assert ask(gateway, record, {"current_fee": {}}) == 500
    assert ask(gateway, record, {"proofforge.assets": {}}) == {"usd": "native:stake"}
    status, said = deploy.file(VAULTS / "vault_v2.py", "--upgrade", first, "--arg", "fee=1")
    assert (status, "does not run the recorded build" in said) == (1, True)
    assert (gateway.transactions(), journals()) == (6, [])


def test_only_the_admin_pays_for_an_upgrade(deploy, gateway, monkeypatch):
    deploy(*TOLD)
    status, said = deploy.file("seeded.py", "--upgrade", newest_record()[0])
    assert (status, "has no admin" in said) == (1, True)
    deploy.file(*vault_on("native:stake"))
    monkeypatch.setenv("COSMOS_PRIVATE_KEY", addresses.key_of("mallory").hex())
    status, said = deploy.file(VAULTS / "vault_v2.py", "--upgrade", newest_record()[0], "--arg", "fee=1")
    assert (status, "fails with `NotDeployer`" in said, gateway.transactions()) == (1, True, 4)


def test_an_upgrade_that_is_cut_short_as_it_lands_is_finished(deploy, gateway):
    deploy.file(*vault_on("native:stake"))
    upgrade = (VAULTS / "vault_v2.py", "--upgrade", newest_record()[0], "--arg", "fee=1")

    def lose_the_second_answer(forward):
        sent.append(forward())
        if len(sent) < 2:
            return sent[0]
        wait_for("the migration", lambda: gateway.transactions() == 4, pause=0.1)
        return 400, b"the gateway has failed"

    sent, gateway.on_send = [], lose_the_second_answer
    assert deploy.file(*upgrade)[0] == 1
    assert (deploy.file(*upgrade)[0], gateway.transactions(), journals()) == (0, 4, [])


def test_only_a_token_of_the_chain_is_bound(deploy, gateway):
    for token, complaint in (
        ("stake", "`native:` and a denomination"),
        ("native:stak", "no coin `stak`"),
        (f"cw20:{PAYER}", "is not a CW20 token"),
    ):
        status, said = deploy.file(*vault_on(token))
        assert (status > 0, complaint in said, gateway.transactions()) == (True, True, 0), said
    deploy.file(VAULTS.parent / "asset_rules" / "open_tap.py")
    token = f"cw20:{newest_record()[1]['address']}"
    assert deploy.file(*vault_on(token))[0] == 0
    assert ask(gateway, newest_record()[1], {"proofforge.assets": {}}) == {"usd": token}
