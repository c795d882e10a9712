"""`proofforge deploy` behind a gateway that the test runs, which limits, loses and fails requests."""

import contextlib
import json
import shutil
import time
from http.server import ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import httpx
import pytest
from eth_account import Account as EvmAccount

from proofforge.harnesses.nodes import backoff, courier
from proofforge.harnesses.nodes.endpoint import Endpoint
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.evm import client as evm
from proofforge.harnesses.nodes.journal import Journal
from proofforge.harnesses.nodes.solana import client as solana
from tests.nodes.mocks.serving import JsonHandler
from tests.nodes.test_deploy import CHAINS, CONTRACT, _project, deploy, funded, records  # noqa: F401

# ruff: noqa: F811 (the fixtures are imported)

SENDS = {"eth_sendRawTransaction", "sendTransaction", "send_tx"}
TOKEN = "an-api-key"


class Handler(JsonHandler):
    def end_headers(self):
        self.send_header("Retry-After", "7")
        super().end_headers()


class Gateway:
    """`on_send(forward)` answers each request that carries a transaction."""

    def __init__(self, node_url):
        self.node_url, self.client = node_url, httpx.Client(trust_env=False)
        self.on_send, self.limited, self.requests = lambda forward: forward(), False, 0
        self.accepted = []
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.answer = self.answer
        self.url = f"http://127.0.0.1:{self.server.server_port}/{TOKEN}"
        Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, method, path, headers, body):
        self.requests += 1
        if self.limited and self.requests % 2:
            return 429, b"slow down"
        path = path.removeprefix(f"/{TOKEN}")
        sends = path == "/v1/transactions" or (not path and json.loads(body)["method"] in SENDS)

        def forward():
            kind = {"Content-Type": headers.get("Content-Type", "")}
            reply = self.client.request(method, self.node_url + path, content=body, headers=kind)
            if sends and reply.is_success and "error" not in reply.json():
                self.accepted.append(reply.json())
            return reply.status_code, reply.content

        return self.on_send(forward) if sends else forward()

    def fail_sends(self):
        self.on_send = lambda _: (401, b"no")

    def mend(self):
        self.on_send = lambda forward: forward()

    def expire(self, target):
        if target == "aptos":
            self.client.get(f"{self.node_url}/v1/pass_seconds/121")
        elif target != "evm":
            method = {"solana": "pass_slots", "near": "expire"}[target]
            self.client.post(self.node_url, json={"id": 1, "method": method, "params": 151})


class Killed(BaseException):
    pass


@pytest.fixture
def behind(funded, monkeypatch):
    monkeypatch.setattr(courier, "_FIRST_PAUSE", 0.001)
    with contextlib.ExitStack() as held:

        def make(target):
            url, chain = funded(target)
            gateway = Gateway(url)
            for close in (gateway.client.close, gateway.server.server_close, gateway.server.shutdown):
                held.callback(close)
            return gateway, chain

        yield make


def journals():
    return list(Path("deployments").rglob("*.journal"))


def assert_deployed_once(chain):
    [record] = records()
    assert (record["initialized"], chain.get(record), journals()) == (True, 42, [])
    return record


@pytest.mark.parametrize("target", CHAINS)
def test_a_kill_before_and_after_every_transaction(target, behind, deploy, monkeypatch):
    """Each run sends one more transaction and dies, or dies just before. A dead run writes nothing."""
    gateway, chain = behind(target)
    assert deploy(target, gateway.url, *(["--account", f"a.{chain.address}"] * (target == "near")))[0] == 0
    needed, gateway.accepted = len(gateway.accepted), []
    shutil.rmtree("deployments")
    kinds = courier.Courier.__subclasses__()
    [kind] = (each for each in kinds if each.__name__.strip("_").lower() == f"{target}courier")
    send, met, sent = kind.send, set(), set()

    def dying(self, signed):
        assert signed.hash in self.journal.path.read_text()
        if signed.hash in sent:
            return send(self, signed)
        if signed.hash in met:
            sent.add(signed.hash)
            send(self, signed)
        met.add(signed.hash)
        shutil.copytree("deployments", "at the kill")
        raise Killed

    monkeypatch.setattr(kind, "send", dying)
    for _ in range(2 * needed):
        with pytest.raises(Killed):
            deploy(target, gateway.url)
        shutil.rmtree("deployments")
        Path("at the kill").rename("deployments")
        kept = journals()[0].read_text()
        assert chain.secret[-40:] not in kept and TOKEN not in kept
    status, printed = deploy(target, gateway.url)
    assert (status, len(gateway.accepted)) == (0, needed), printed
    assert set(assert_deployed_once(chain)["transactions"]) <= sent


@pytest.mark.parametrize("target", CHAINS)
def test_an_expired_transaction_is_signed_again(target, behind, deploy):
    gateway, chain = behind(target)
    gateway.fail_sends()
    status, printed = deploy(target, gateway.url)
    assert (status, "run the same command again" in printed, TOKEN in printed) == (1, True, False)
    gateway.mend(), gateway.expire(target)
    status, printed = deploy(target, gateway.url)
    assert status == 0, printed
    assert_deployed_once(chain)


@pytest.mark.parametrize("target", CHAINS)
def test_every_request_is_limited_once(target, behind, deploy, monkeypatch):
    gateway, chain = behind(target)
    gateway.limited, pauses, real = True, [], backoff.Backoff.pause_after

    def hurried(self, response):
        return (pause := real(self, response)) and (pauses.append(pause) or 0.001)

    monkeypatch.setattr(backoff.Backoff, "pause_after", hurried)
    status, printed = deploy(target, gateway.url)
    assert (status, set(pauses)) == (0, {7}), printed
    assert_deployed_once(chain)


def test_pauses_grow_and_end(monkeypatch):
    waiting = backoff.Backoff()
    assert [waiting.pause_after(httpx.Response(429)) for _ in range(3)] == [0.5, 1, 2]
    monkeypatch.setattr(time, "time", lambda: 0)
    dated = httpx.Response(429, headers={"Retry-After": "Thu, 01 Jan 1970 00:01:00 GMT"})
    assert waiting.pause_after(dated) == 60
    with pytest.raises(NodeError, match="HTTP 429"):
        waiting.pause_after(httpx.Response(429, headers={"Retry-After": "86400"}))


def test_another_deployment_does_not_take_over_the_journal(behind, deploy, monkeypatch):
    gateway, chain = behind("evm")
    gateway.fail_sends()
    deploy("evm", gateway.url)
    gateway.mend()
    before = journals()[0].read_bytes()

    def assert_refused(what, **arguments):
        status, printed = deploy("evm", gateway.url, **arguments)
        assert (status, f"differs in its {what}" in printed) == (2, True), printed
        assert (journals()[0].read_bytes(), gateway.accepted) == (before, [])

    assert_refused("arguments", seed=1)
    chain.rpc("anvil_setChainId", 5)
    try:
        assert_refused("network")
    finally:
        chain.rpc("anvil_setChainId", 31337)
    Path("seeded.py").write_text(CONTRACT.replace("* 2", "* 3"))
    assert_refused("code")
    Path("seeded.py").write_text(CONTRACT)
    monkeypatch.setenv("ETH_PRIVATE_KEY", EvmAccount.create().key.hex())
    assert_refused("key")


@pytest.mark.parametrize("dropped", [False, True])
def test_a_pending_transaction_is_outbid_under_its_own_nonce(dropped, behind, deploy, monkeypatch):
    gateway, chain = behind("evm")
    tip = 2 * int(chain.rpc("eth_gasPrice"), 16)
    chain.rpc("evm_setAutomine", False)
    try:
        with monkeypatch.context() as patched:
            patched.setattr(courier.Courier, "patience_seconds", 0)
            assert "is still pending" in deploy("evm", gateway.url)[1]
        if dropped:
            chain.rpc("anvil_dropAllTransactions")
        gateway.on_send = lambda forward: (forward(), chain.rpc("evm_mine"))[0]
        status, printed = deploy("evm", gateway.url, "--priority-fee", str(tip))
    finally:
        chain.rpc("evm_setAutomine", True)
    assert (status, chain.rpc("eth_getTransactionCount", chain.address, "pending")) == (0, "0x1"), printed
    [sent] = assert_deployed_once(chain)["transactions"]
    assert int(chain.rpc("eth_getTransactionByHash", sent)["maxPriorityFeePerGas"], 16) == tip


def test_the_gas_margin_stops_at_the_cap_and_a_failed_transaction_is_over(behind, deploy, monkeypatch):
    gateway, chain = behind("evm")
    ask = evm.Rpc.__call__

    def estimating(gas):
        told = lambda rpc, method, *rest: hex(gas) if method == "eth_estimateGas" else ask(rpc, method, *rest)  # noqa: E731
        monkeypatch.setattr(evm.Rpc, "__call__", told)
        return deploy("evm", gateway.url)[1]

    assert "a transaction may use 16,777,216" in estimating(16_777_217)
    assert "failed, though its simulation did not" in estimating(60_000)
    assert (records(), journals()) == ([], [])
    said = estimating(16_000_000)
    assert records(), said
    [sent] = assert_deployed_once(chain)["transactions"]
    assert int(chain.rpc("eth_getTransactionByHash", sent)["gas"], 16) == 16_777_216


def test_priority_fees(behind, deploy):
    gateway, chain = behind("solana")
    with contextlib.closing(solana.Rpc(gateway.node_url)) as rpc:
        balances = [rpc.balance(chain.key.pubkey())]
        for more in ([], ["--priority-fee", "1000000"]):
            assert deploy("solana", gateway.url, *more)[0] == 0
            balances.append(rpc.balance(chain.key.pubkey()))
    # A lamport a unit. With no limit set, each transaction would ask for 200,000.
    extra = balances[1] - balances[2] - (balances[0] - balances[1])
    assert 1_000 < extra / (len(gateway.accepted) / 2) < 50_000
    gateway, _ = behind("aptos")
    assert deploy("aptos", gateway.url, "--priority-fee", "50")[0] == 0
    asked = (f"{gateway.node_url}/v1/transactions/by_hash/{each['hash']}" for each in gateway.accepted)
    assert [gateway.client.get(url).json()["gas_unit_price"] for url in asked] == ["150", "150"]
    status, printed = deploy("near", gateway.url, "--priority-fee", "1")
    assert (status, "has no priority fee" in printed) == (2, True)


@pytest.mark.parametrize(("target", "paid_for"), [("evm", 0), ("near", 0), ("solana", None), ("aptos", 1)])
def test_a_failing_initialiser_is_not_sent_and_can_be_put_right(target, paid_for, behind, deploy):
    gateway, chain = behind(target)
    assert "NoSeed" in deploy(target, gateway.url, seed=0)[1]
    before = len(gateway.accepted)
    assert paid_for in (None, before)
    assert deploy(target, gateway.url)[0] == 0
    assert (len(gateway.accepted), assert_deployed_once(chain)["args"]["seed"]) == (before + 1, "21")


def test_no_file_but_its_own_is_replaced(behind, deploy, monkeypatch):
    gateway, _ = behind("evm")
    with monkeypatch.context() as patched:
        patched.setattr(Journal, "discard", lambda _: None)
        deploy("evm", gateway.url)
    [record] = Path("deployments").rglob("*.json")
    record.write_text("my notes")
    assert (deploy("evm", gateway.url)[0], record.read_text(), len(gateway.accepted)) == (0, "my notes", 1)
    assert record.with_stem(f"{record.stem}-2").exists()
    (journal := record.with_name("unfinished.journal")).write_text("mine")
    assert (deploy("evm", gateway.url)[0], journal.read_text()) == (2, "mine")


def test_a_token_is_hidden_wherever_the_url_has_it():
    endpoint = Endpoint.parse("https://me:pw@node.invalid/v2/in-the-path?key=in%2Bthe-query&k=abc")
    said = endpoint.scrub("bad in-the-path, in+the-query or pw for 'https://node.invalid/v2?k=abc'")
    assert said == "bad ..., ... or ... for 'https://node.invalid'"
