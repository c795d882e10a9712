"""`proofforge deploy`, to the real anvil and to the mock nodes. Nothing here connects beyond loopback."""

import hashlib
import io
import json
from contextlib import closing
from pathlib import Path

import pytest
from aptos_sdk.account import Account as AptosAccount
from eth_account import Account as EvmAccount
from eth_hash.auto import keccak
from near.keys import generate_key
from near.testing import sandbox_signer
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from proofforge.cli import dispatch
from proofforge.compiler.build import pipeline
from proofforge.harnesses import tools
from proofforge.harnesses.nodes.aptos.client import Rest
from proofforge.harnesses.nodes.endpoint import Endpoint
from proofforge.harnesses.nodes.evm import client as evm
from proofforge.harnesses.nodes.evm.deployer import EvmDeployer
from proofforge.harnesses.nodes.near import client as near
from proofforge.harnesses.nodes.network import free_ports
from proofforge.harnesses.nodes.solana import client as solana
from proofforge.harnesses.nodes.solana.cluster import RpcChain, RpcCluster
from proofforge.harnesses.protocol import Outcome
from proofforge.harnesses.solana.outcomes import Deployed
from proofforge.harnesses.solana.program import Program
from tests.nodes.mocks.serving import listen

CONTRACT = """
from proofforge import Address, Contract, u64, view

class Seeded(Contract):
    seed: u64
    admin: Address

    def __init__(self, seed: u64, admin: Address, doubled: bool) -> None:
        assert seed > 0, "NoSeed"
        self.seed = seed * 2 if doubled else seed
        self.admin = admin

    @view
    def get(self) -> u64:
        return self.seed
"""
VARIABLES = {
    "evm": ["ETH_PRIVATE_KEY", "ETH_KEYSTORE", "ETH_KEYSTORE_ACCOUNT", "ETH_PASSWORD"],
    "solana": ["SOLANA_PRIVATE_KEY", "SOLANA_KEYPAIR"],
    "near": ["NEAR_PRIVATE_KEY", "NEAR_ACCOUNT_ID", "NEAR_NETWORK"],
    "aptos": ["APTOS_PRIVATE_KEY", "APTOS_PROFILE"],
}
REMOTE = "https://node.invalid/v2/an-api-key"


def save(path, text):
    path = Path.home() / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    return path


class OnEvm:
    executor = "anvil"

    def __init__(self, executor):
        self.rpc, self.key = evm.Rpc(executor.node.url()), EvmAccount.create()
        self.address, self.secret = self.key.address, self.key.key.hex()
        # anvil quotes the price last paid, so each deployment on the shared node raises it by a quarter.
        self.rpc("anvil_setBalance", self.address, hex(10**30))

    def save_key(self):
        sealed = EvmAccount.encrypt(self.secret, "open sesame", "pbkdf2", iterations=1)
        save(".foundry/keystores/ops", json.dumps(sealed))
        return {"ETH_KEYSTORE_ACCOUNT": "ops", "ETH_PASSWORD": str(save("password", "open sesame\n"))}

    def get(self, record):
        return int(
            self.rpc("eth_call", {"to": record["address"], "data": f"0x{keccak(b'get()')[:4].hex()}"}), 16
        )


class OnSolana:
    executor = "solana-test-validator"

    def __init__(self, executor):
        self.url, self.key = executor.node.url(), Keypair()
        self.address, self.secret = str(self.key.pubkey()), str(self.key)
        with closing(executor.start()) as chain:
            chain._chain.cluster.fund(self.key.pubkey())

    def save_key(self):
        save(".config/solana/cli/config.yml", f"keypair_path: {save('a key.json', self.key.to_json())}\n")
        return {}

    def get(self, record):
        program = Program.of(built("solana"), Pubkey.from_string(record["programId"]))
        with closing(RpcChain(RpcCluster(solana.Rpc(self.url), self.key, None))) as chain:
            chain.contracts[record["programId"]], chain.signer = Deployed("self", program), lambda _: self.key
            return chain.invoke(program, program.interface.method("get"), (), "").returns


class OnNear:
    executor = "near-sandbox"

    def __init__(self, executor):
        self.rpc, key = near.Rpc(executor.node.url(), sandbox_signer()), generate_key()
        self.address, self.secret = f"{key.public_key.data[:8].hex()}.sandbox", key.secret_key
        batch = [*self.rpc.new_account(10**26), near.actions.add_full_access_key(key.public_key)]
        self.rpc.transact("sandbox", self.address, batch, final=True)

    def save_key(self):
        save(f".near-credentials/localnet/{self.address}.json", json.dumps({"private_key": self.secret}))
        return {}

    def get(self, record):
        return int(self.rpc.client.view(record["address"], "get"))


class OnAptos:
    executor = "aptos-localnet"

    def __init__(self, executor):
        self.url, key = executor.node.url(), AptosAccount.generate()
        self.address, self.secret = str(key.address()), key.private_key.hex()
        with closing(Rest(self.url)) as rest:
            rest.fund(executor.node.url(1), key, 10**7)  # too little for the most gas that there is

    def save_key(self):
        profile = f"    private_key: {self.secret}\n    account: {self.address[2:]}\n"
        save(".aptos/config.yaml", f"---\nprofiles:\n  default:\n{profile}")
        return {}

    def get(self, record):
        with closing(Rest(self.url)) as rest:
            return int(rest.view(f"{record['address']}::{record['module']}", "get", [])[0])


CHAINS = {"evm": OnEvm, "solana": OnSolana, "near": OnNear, "aptos": OnAptos}


def built(target):
    return pipeline.build(pipeline.load_contract(Path("seeded.py")), target).artifact


def records():
    return [json.loads(path.read_text()) for path in Path("deployments").rglob("*.json")]


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.setenv("PROOFFORGE_CACHE_DIR", str(tools.cache_root()))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for name in (name for names in VARIABLES.values() for name in names):
        monkeypatch.delenv(name, raising=False)
    Path("seeded.py").write_text(CONTRACT)


@pytest.fixture
def deploy(capfd):
    def run(target, url, *more, seed=21, admin=""):
        args = [f"--arg={text}" for text in (f"seed={seed}", f"admin={admin}", "doubled=true")]
        status = dispatch(["deploy", "seeded.py", "-t", target, "--rpc", url, *args, *more])
        return status, "".join(capfd.readouterr())

    return run


@pytest.fixture
def funded(node, monkeypatch):
    """Gives a node's URL and a new account on it, whose key is in the environment."""

    def make(target):
        executor = node(CHAINS[target].executor)
        chain = CHAINS[target](executor)
        monkeypatch.setenv(VARIABLES[target][0], chain.secret)
        monkeypatch.setenv("NEAR_ACCOUNT_ID", chain.address)
        return executor.node.url(), chain

    return make


@pytest.fixture
def unsent(monkeypatch):
    """The URL of each deployment that would have begun. None does."""
    urls = []
    monkeypatch.setenv("ETH_PRIVATE_KEY", "11" * 32)
    monkeypatch.setattr(EvmDeployer, "deploy", lambda self, *_: urls.append(self.url) or Outcome())
    return urls


@pytest.mark.parametrize("target", CHAINS)
def test_it_deploys_with_the_usual_key_file(target, funded, deploy, monkeypatch):
    url, chain = funded(target)
    monkeypatch.delenv(VARIABLES[target][0])
    for name, value in chain.save_key().items():
        monkeypatch.setenv(name, value)
    status, printed = deploy(target, url, admin=chain.address)
    assert status == 0, printed
    [record] = records()
    assert chain.get(record) == 42
    assert f"Seeded is deployed at {record['address']}\n" in printed
    assert (record["schemaVersion"], record["initialized"], record["rpc"]) == (1, True, url)
    assert record["args"] == {"seed": "21", "admin": chain.address, "doubled": True}
    assert record["deployer"] == chain.address and record["network"] and record["transactions"]
    assert record["codeSha256"] == hashlib.sha256(built(target).code).hexdigest()
    assert chain.secret[-40:] not in printed + json.dumps(record)


@pytest.mark.parametrize("target", CHAINS)
def test_arguments_may_be_negative_listed_or_left_out(target, funded, deploy):
    more = "doubled: bool, shift: i64, ticks: List[i32 | None, Literal[3]], heir: Address | None"
    source = CONTRACT.replace("doubled: bool", more).replace("u64, view", "List, i32, i64, u64, view")
    source = source.replace(
        "seed * 2 if doubled else seed", "u64(shift + 9) + len(ticks) if heir is None else 0"
    )
    Path("seeded.py").write_text(f"from typing import Literal{source}")
    url, chain = funded(target)
    given = ["--arg=shift=-4", "--arg=ticks=[-1, null]"]
    status, printed = deploy(target, url, *given, "--arg=heir=null")
    assert (status, "for None, leave the argument out" in printed) == (2, True)
    status, printed = deploy(target, url, *given)
    assert status == 0, printed
    [record] = records()
    assert chain.get(record) == 7
    assert [record["args"][name] for name in ("shift", "ticks", "heir")] == ["-4", [-1, None], None]


@pytest.mark.parametrize(("target", "code_stays"), {"evm": 0, "solana": 1, "near": 0, "aptos": 1}.items())
def test_a_failed_initialiser_is_named_and_any_code_is_recorded(target, code_stays, funded, deploy):
    status, printed = deploy(target, funded(target)[0], seed=0)
    assert status == 1
    assert "__init__ fails with `NoSeed`" in printed
    assert [record["initialized"] for record in records()] == [False] * code_stays
    assert ("NOT initialised" in printed) == code_stays


def test_near_replaces_no_contract(funded, deploy):
    url, chain = funded("near")
    for account, refusal in {
        chain.address: "holds a contract",
        f"a.{chain.address}": "exists already",
    }.items():
        assert deploy("near", url, "--account", account)[0] == 0
        status, printed = deploy("near", url, "--account", account, seed=1)
        assert (status, refusal in printed, chain.get({"address": account})) == (1, True, 42)
    assert deploy("near", url, "--account", "other.sandbox")[0] == 2


def test_solana_says_what_the_rent_is(funded, deploy, monkeypatch):
    url, _ = funded("solana")
    monkeypatch.setenv("SOLANA_PRIVATE_KEY", Keypair().to_json())
    status, printed = deploy("solana", url)
    assert (status, "has 0 lamports, and the rent alone is" in printed, records()) == (1, True, [])


def offline_key(target, monkeypatch):
    secrets = {"solana": str(Keypair()), "near": generate_key().secret_key}
    monkeypatch.setenv(VARIABLES[target][0], secrets.get(target, "11" * 32))
    monkeypatch.setenv("NEAR_ACCOUNT_ID", "alice.near")


@pytest.mark.parametrize("target", CHAINS)
@pytest.mark.parametrize("reply", [(401, b"no"), (200, b"<html>"), (200, {}), (200, [])])
def test_a_server_that_is_no_node_gives_a_message(target, reply, deploy, on_path, monkeypatch):
    offline_key(target, monkeypatch)
    server = listen(free_ports(1)[0], lambda *_: reply)
    try:
        status, printed = deploy(target, f"http://127.0.0.1:{server.server_port}/an-api-key")
    finally:
        server.shutdown(), server.server_close()
    assert (status, "error: cannot deploy to http://127.0.0.1:" in printed) == (1, True), printed
    assert "an-api-key" not in printed


@pytest.mark.parametrize("target", CHAINS)
def test_a_missing_key_says_where_one_goes(target, deploy, monkeypatch):
    monkeypatch.setenv("NEAR_ACCOUNT_ID", "alice.near")
    status, printed = deploy(target, REMOTE)
    assert (status, "there is no key" in printed, VARIABLES[target][0] in printed) == (2, True, True)


@pytest.mark.parametrize(
    ("target", "variable"),
    [
        *((target, names[0]) for target, names in VARIABLES.items()),
        ("evm", "ETH_KEYSTORE"),
        ("solana", "SOLANA_KEYPAIR"),
    ],
)
def test_a_mistyped_key_is_never_repeated(target, variable, deploy, monkeypatch):
    monkeypatch.setenv("NEAR_ACCOUNT_ID", "alice.near")
    monkeypatch.setenv(variable, "ed25519:0l-nearly-a-secret")
    status, printed = deploy(target, REMOTE)
    assert (status, variable in printed, "nearly" in printed) == (2, True, False)


@pytest.mark.parametrize(
    ("answer", "flags", "status"),
    [("y\n", [], 0), ("n\n", [], 1), ("\n", [], 1), ("", [], 1), ("n\n", ["--yes"], 0)],
)
def test_it_asks_before_leaving_loopback(answer, flags, status, deploy, unsent, monkeypatch):
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    ended, printed = deploy("evm", REMOTE, *flags)
    assert (ended, unsent) == (status, [] if status else [REMOTE])
    assert ("Deploy Seeded to https://node.invalid, paid for by 0x" in printed) == (not flags)
    assert "an-api-key" not in printed


def test_a_script_must_say_yes(deploy, unsent, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    status, printed = deploy("evm", REMOTE)
    assert (status, "--yes" in printed, unsent) == (2, True, [])


def test_what_counts_as_loopback():
    ours = ["localhost:1", "LOCALHOST", "127.0.0.1", "127.8.9.1:1/x", "[::1]:1", "user@localhost"]
    others = [
        "localhost.a.invalid",
        "127.0.0.1.a.invalid",
        "localhost@a.invalid",
        "a.invalid#@localhost",
        "0.0.0.0",
    ]
    assert [each for each in ours + others if Endpoint.parse(f"http://{each}").is_loopback] == ours


@pytest.mark.parametrize(
    ("target", "url", "more", "admin", "status", "message"),
    [
        ("sui", REMOTE, [], "", 2, "sui client publish"),
        (
            "near",
            REMOTE,
            ["--set", "near.allocator=host"],
            "",
            1,
            "not deployable: its allocator, `alloc.host`",
        ),
        ("near", REMOTE, ["--set", "near.counters=true"], "", 1, "not deployable: `near.counters`"),
        ("evm", "localhost:8545", [], "", 2, "starts with http://"),
        ("evm", "http://localhost:port", [], "", 2, "malformed host or port"),
        ("evm", "http://a.invalid\\@localhost", [], "", 2, "no backslash"),
        ("evm", REMOTE, ["--account", "a"], "", 2, "--account is for NEAR"),
        ("evm", REMOTE, ["--arg", "sead=1"], "", 2, "sead"),
        ("evm", REMOTE, ["--arg", "seed=1"], "", 2, "a name that no other has"),
        ("evm", REMOTE, ["--yes", "-o", "seeded.py"], "", 2, "cannot write to"),
        ("evm", REMOTE, [], "0x" + "aB" * 20, 2, "right checksum"),
        ("near", REMOTE, [], "Alice", 2, "`Alice` is not an address"),
        *(
            (target, REMOTE, [], "alice", 2, "`alice` is not an address")
            for target in ("evm", "solana", "aptos")
        ),
    ],
)
def test_refusals(target, url, more, admin, status, message, deploy, unsent):
    ended, printed = deploy(target, url, *more, admin=admin)
    assert (ended, message in printed, unsent) == (status, True, []), printed
