"""The Python client's types, its independence, and what it makes of bad arguments and odd replies."""

import ast
import os
import random
import re
import shutil
import subprocess
import sys

import pytest
from solders.pubkey import Pubkey

from proofforge.cli import dispatch
from proofforge.harnesses.protocol import MAIN, Call, Deploy
from tests.clients import rigs
from tests.clients.cases import SWIFT_CHAINS, case_named, manual_example
from tests.clients.drivers import PROGRAMS, import_package, python_chain


@pytest.fixture(scope="module")
def folder(python_clients):
    shutil.copy(PROGRAMS / "usage.py", python_clients["market"].parent)
    return python_clients["market"].parent


@pytest.fixture(scope="module")
def client(folder):
    return import_package(folder, "market_client")


def rig_with_market(client, chain):
    rig = rigs.RIGS[chain](case_named("market").artifact(chain))
    rig.upload(Deploy(rig.artifact))

    def market_of(actor):
        rig.step = Call("", caller=actor)
        return client.Market(python_chain(client, rig))

    return rig, market_of


def test_clients_and_a_program_that_uses_one_pass_mypy_strict(folder, python_clients):
    packages = [python_clients[name].name for name in ("awkward", "aggregates/aggregates", "tip_jar/tip_jar")]
    command = [sys.executable, "-m", "mypy", "--strict", f"--cache-dir={os.devnull}", "usage.py", *packages]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_client_imports_only_the_standard_library(python_clients):
    imported = set()
    for path in python_clients["market"].rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    assert "hashlib" in imported
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


def test_the_assurance_document_is_embedded(python_clients):
    package = python_clients["awkward"]
    [claim] = import_package(package.parent, package.name).ASSURANCE["claims"]
    assert (claim["kind"], claim["text"], claim["grade"]) == ("invariant", "self.count < 200", "unchecked")


@pytest.mark.parametrize("chain", SWIFT_CHAINS)
def test_one_program_runs_on_each_chain(folder, client, chain):
    rig, market_of = rig_with_market(client, chain)
    import_package(folder, "usage").trade(market_of, rig.address("alice"))


def test_the_manual_s_example_runs(client, capsys):
    rig, market_of = rig_with_market(client, "evm")
    market_of("deployer").initialize(41).send()
    chain = python_chain(client, rig)
    exec(manual_example("py"), {"address": chain.address, "transport": chain._transport})
    assert capsys.readouterr().out.startswith("42 (Listed(seller='0x")


def test_solana_sends_only_what_passed_a_simulation(client):
    rig, market_of = rig_with_market(client, "solana")
    market_of("deployer").initialize(0).send()
    seen, transport = [], rig.transport

    def watched(request):
        seen.append((request["simulate"], len(request["instructions"][-1]["accounts"])))
        return transport(request)

    rig.transport = watched
    market_of("alice").list_offer(client.Offer("", 1, client.Grade.NEW, (0, 0))).send()
    # The state, the caller, her count of listings and the System program, and then the new lot's entry.
    assert seen == [(True, 4), (True, 5), (False, 5)]
    with pytest.raises(client.failures.OnlyTheOwnerMayClose):
        market_of("alice").close().send()
    assert seen[3:] == [(True, 2)]


def test_solana_stops_asking_when_an_account_that_it_added_is_still_missed(client):
    program, missed = str(Pubkey(b"p" * 32)), str(Pubkey(b"m" * 32))
    logs = [
        "Program log: MissingAccount: writable",
        f"Program log: {missed}",
        f"Program {program} failed: custom program error: {6016:#x}",
    ]
    requests = []

    def transport(request):
        requests.append(request)
        return client.runtime.SolanaReply(logs=logs, error="failed")

    with pytest.raises(client.failures.MissingAccount):
        client.Market(client.runtime.Solana(program, program, transport)).close().send()
    assert len(requests) == 2


def test_derived_addresses_are_those_of_solana_s_own_library(client):
    keys, chance = client.runtime.solana_keys, random.Random(1)
    for zeros in range(33):
        program, seeds = bytes(zeros) + chance.randbytes(32 - zeros), [chance.randbytes(zeros), b"seed"]
        assert keys.derive(seeds, program) == bytes(Pubkey.find_program_address(seeds, Pubkey(program))[0])
        assert (keys.key_text(program), keys.key_bytes(str(Pubkey(program)))) == (
            str(Pubkey(program)),
            program,
        )


def test_sui_s_arguments_stand_where_the_move_source_has_its_parameters(tmp_path):
    case = case_named("heavy")
    assert (
        dispatch(["generate", str(case.paths[MAIN]), "--lang", "python", "-tsui", "-o", str(tmp_path)]) == 0
    )
    (tmp_path / "heavy_client").rename(tmp_path / "heavy_on_sui")
    package, source = import_package(tmp_path, "heavy_on_sui"), case.artifact("sui").code.decode()
    shared = package.runtime.SharedObject
    heavy = package.Heavy(sui := package.runtime.Sui("0xa", "0xb"))
    assert re.search(r"fun is_past\(\w+: &State, time: u64, \w+: &\S*Clock\)", source)
    assert sui.encode(heavy.is_past(1)).arguments == [
        shared("0xb", False),
        b"\1" + bytes(7),
        shared("0x6", False),
    ]
    assert re.search(r"fun grind\(\w+: &mut State[,)]", source)
    assert sui.encode(heavy.grind()).arguments == [shared("0xb", True)]
