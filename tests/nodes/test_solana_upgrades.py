"""`deploy` binds a mint and upgrades a program, on the mock validator and its real loader."""

from contextlib import closing
from pathlib import Path

import pytest
from solders import system_program
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from proofforge.cli import dispatch
from proofforge.harnesses.nodes import courier
from proofforge.harnesses.nodes.solana.client import Rpc
from proofforge.harnesses.nodes.solana.courier import SolanaCourier
from proofforge.harnesses.nodes.solana.installation import Installation
from proofforge.harnesses.nodes.solana.replacement import Replacement
from proofforge.harnesses.protocol import CreateAsset
from proofforge.harnesses.solana import loader, tokens
from tests.nodes.running import CORPUS
from tests.nodes.test_deploy import CONTRACT, _project, deploy, funded, records  # noqa: F401
from tests.nodes.test_resume import Killed, journals

# ruff: noqa: F811 (the fixtures are imported)

SECOND = (
    CONTRACT.replace("u64, view", "migrate, u64, view")
    + """
    factor: u64

    @migrate
    def scale(self, factor: u64) -> None:
        assert factor > 0, "NoFactor"
        self.factor = factor
        self.seed *= factor
"""
)


@pytest.fixture
def deployed(funded, deploy, capfd, monkeypatch):
    """Gives a function that upgrades, and one that reads the seed, which starts as 42."""
    monkeypatch.setattr(courier, "_FIRST_PAUSE", 0.001)
    url, chain = funded("solana")
    assert deploy("solana", url)[0] == 0
    [record], [path] = records(), Path("deployments").rglob("*.json")
    Path("second.py").write_text(SECOND)

    def upgrade(factor):
        command = [
            "deploy",
            "second.py",
            "-tsolana",
            "--rpc",
            url,
            "--upgrade",
            str(path),
            f"--arg=factor={factor}",
        ]
        return dispatch(command), "".join(capfd.readouterr())

    return upgrade, lambda: chain.get(record)


def test_a_failed_migration_puts_the_old_code_back_and_a_good_one_runs_once(deployed):
    upgrade, seed = deployed
    status, printed = upgrade(0)
    assert (status, "fails with `NoFactor`" in printed, seed(), journals()) == (1, True, 42, []), printed
    status, printed = upgrade(3)
    assert (status, seed(), journals()) == (0, 126, []), printed
    status, printed = upgrade(3)
    assert (status, "does not run the build that the record names" in printed, seed()) == (1, True, 126)


def test_a_stranger_sends_nothing(deployed, monkeypatch):
    upgrade, seed = deployed
    monkeypatch.setenv("SOLANA_PRIVATE_KEY", str(Keypair()))
    status, printed = upgrade(3)
    assert (status, "fails with `NotDeployer`" in printed, seed()) == (1, True, 42), printed


@pytest.mark.parametrize(("factor", "status", "expected"), [(3, 0, 126), (0, 1, 42)])
def test_a_kill_after_every_transaction(deployed, monkeypatch, factor, status, expected):
    upgrade, seed = deployed
    send, sent = SolanaCourier.send, set()

    def dying(self, signed):
        if signed.hash not in sent:
            sent.add(signed.hash)
            send(self, signed)
            raise Killed

    monkeypatch.setattr(SolanaCourier, "send", dying)
    for _ in range(40):
        try:
            result = upgrade(factor)
            break
        except Killed:
            continue
    assert (result[0], seed(), journals(), len(sent) > 5) == (status, expected, [], True), result[1]


@pytest.mark.parametrize(("factor", "status", "expected"), [(3, 0, 126), (0, 1, 42)])
def test_a_swap_whose_journal_is_lost_is_not_left_locked(deployed, monkeypatch, factor, status, expected):
    def dying(*_):
        raise Killed

    upgrade, seed = deployed
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Replacement, "_migrate", dying)
        upgrade(factor)
    [journal] = journals()
    journal.unlink()
    result = upgrade(factor)
    assert result[0] == status, result[1]
    assert (seed(), journals()) == (expected, []), result[1]


def fund_in_advance(patch, step, address):
    """Lamports reach an address just before that step would make an account there."""
    original = getattr(Installation, step)

    def preceded(self, size):
        gift = {"from_pubkey": self._key.pubkey(), "to_pubkey": address(self), "lamports": self.rent(0)}
        self.rpc.next_slot()
        self.rpc.carry_out([[system_program.transfer(gift)]], [self._key])
        return original(self, size)

    patch.setattr(Installation, step, preceded)


def test_lamports_at_the_buffer_s_address_do_not_keep_the_old_code_out(deployed, monkeypatch):
    upgrade, seed = deployed
    fund_in_advance(monkeypatch, "_new_buffer", lambda self: self._buffer)
    status, printed = upgrade(0)
    assert (status, "fails with `NoFactor`" in printed) == (1, True), printed
    assert (seed(), journals()) == (42, [])


def test_lamports_at_the_program_s_address_do_not_block_it(funded, deploy, monkeypatch):
    url, chain = funded("solana")
    fund_in_advance(monkeypatch, "_new_program", lambda self: self._program)
    status, printed = deploy("solana", url)
    assert status == 0, printed
    assert chain.get(records()[0]) == 42


def test_an_id_whose_data_account_the_loader_cannot_make_is_given_up(funded, deploy, monkeypatch):
    url, _ = funded("solana")
    with monkeypatch.context() as patch:
        fund_in_advance(patch, "_new_program", lambda self: loader.data_address(self._program))
        status, printed = deploy("solana", url)
    assert (status, "the buffer's rent is back" in printed, journals()) == (1, True, []), printed
    assert deploy("solana", url)[0] == 0


def test_a_deployment_binds_a_mint_and_records_its_own(funded, node, capfd):
    url, _ = funded("solana")
    with closing(node("solana-test-validator").start()) as chain:
        chain.step(CreateAsset("dollar", kinds=frozenset({"token-2022"})))
        mint = chain._chain.book.key("dollar")
    command = ["deploy", str(CORPUS / "share_vault" / "share_vault.py"), "-tsolana", "--rpc", url]
    assert dispatch([*command, f"--arg=usd={Pubkey.new_unique()}"]) == 1
    assert "fails with `BadInput`" in capfd.readouterr().err
    assert dispatch([*command, f"--arg=usd={mint}"]) == 0
    [record] = (each for each in records() if each["initialized"])
    state, program = Pubkey.from_string(record["stateAccount"]), tokens.PROGRAMS["@token-2022"]
    with closing(Rpc(url)) as rpc:
        vault = rpc.account(tokens.associated_address(state, mint, program))
        assert tokens.holding_in(vault) == (mint, state, 0)
        assert rpc.account(Pubkey.from_string(record["mint"])).data[4:36] == bytes(state)
