"""The assembler and the ELF writer: the printed assembly is the program, and the real loader takes it."""

import struct
from dataclasses import replace

import pytest
from solders.account import Account
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey
from solders.system_program import ID as SYSTEM_PROGRAM
from solders.sysvar import CLOCK, RENT

from proofforge.compiler.backends.solana.assembler.elf import write_elf
from proofforge.compiler.backends.solana.assembler.encoding import murmur3
from proofforge.compiler.backends.solana.syntax.parser import parse
from proofforge.compiler.contract.solana_keys import derive
from proofforge.harnesses.protocol import DEPLOYER, Call, Clock, Deploy
from proofforge.harnesses.solana.chain import SolanaChain
from proofforge.harnesses.solana.litesvm import LiteSvmCluster, LiteSvmExecutor
from proofforge.harnesses.solana.loader import UPGRADEABLE_LOADER
from tests.solana.contracts import build

SOURCE = """
class Notes(Contract):
    notes: Map[Address, String[Literal[80]]]

    @entry
    def sign(self, rounds: u256) -> Hash:
        self.notes[caller()] = "a constant that is too long for immediates, so it lies in read-only data"
        return keccak256(rounds ** 3 // 7)

    @view
    def note(self, who: Address) -> String[Literal[80]]:
        return self.notes[who]
"""


@pytest.mark.parametrize(
    ("data", "digest"), [(b"", 0), (b"hello", 0x248BFA47), (b"sol_log_", 0x207559BD), (b"abort", 0xB6FC1A11)]
)
def test_murmur3_gives_the_published_values(data, digest):
    assert murmur3(data) == digest


@pytest.mark.parametrize("version", [0, 3])
def test_the_printed_assembly_assembles_to_the_same_file(version):
    built = build(SOURCE, sbpf=f"v{version}")
    assert write_elf(parse(built.output.assembly(), {}), version) == built.artifact.code


class DeployingCluster(LiteSvmCluster):
    """Deploys through the loader's own instruction, which is stricter about ELF files than LiteSVM."""

    def deploy_program(self, name, program_id, elf, authority):
        buffer, payer = Pubkey(bytes([7]) * 32), authority.pubkey()
        self.svm.set_account(buffer, Account(10**9, b"\1\0\0\0\1" + bytes(payer) + elf, UPGRADEABLE_LOADER))
        self.svm.set_account(program_id, Account(10**9, bytes(36), UPGRADEABLE_LOADER))
        written = (derive((bytes(program_id),), UPGRADEABLE_LOADER), program_id, buffer)
        accounts = [
            AccountMeta(payer, True, True),
            *(AccountMeta(key, False, True) for key in written),
            *(AccountMeta(key, False, False) for key in (RENT, CLOCK, SYSTEM_PROGRAM)),
            AccountMeta(payer, True, False),
        ]
        deploy = Instruction(UPGRADEABLE_LOADER, struct.pack("<IQ", 2, len(elf)), accounts)
        receipt = self.submit([deploy], authority, commit=True)
        self.svm.warp_to_slot(LATER.height)
        return receipt.error and str(receipt)


LATER = Clock(height=101)


@pytest.mark.parametrize("version", ["v0", "v3"])
def test_the_upgradeable_loader_deploys_it_and_its_authority_initialises_it(version):
    chain = SolanaChain(DeployingCluster())
    deployment = chain.deploy(Deploy(build(SOURCE, sbpf=version).artifact))
    assert (deployment.failure, deployment.fault) == (None, None)
    assert chain.call(Call("sign", (9,), clock=LATER)).fault is None
    assert chain.call(Call("note", (DEPLOYER,), clock=LATER)).returns.endswith("read-only data")


def test_a_broken_program_is_a_fault_and_never_a_named_failure():
    artifact = build(SOURCE).artifact
    store_to_null = struct.pack("<BBhi", 0x7A, 0, 0, 0)
    entry = int.from_bytes(artifact.code[64 + 56 + 8 :][:8], "little")
    for code, cause in (
        (artifact.code[:100], "the loader refused"),
        (artifact.code[:entry] + store_to_null + artifact.code[entry + 8 :], "Access violation"),
    ):
        broken = replace(artifact, files={**artifact.files, artifact.primary: code})
        [outcome] = LiteSvmExecutor().run([Deploy(broken), Call("sign", (1,))])
        assert outcome.failure is None
        assert cause in outcome.fault
