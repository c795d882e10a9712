"""The corpus's treasury on a workbench, with mints that the token programs' own instructions make."""

from functools import cache
from pathlib import Path

from solders import system_program
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

from proofforge.compiler.build import pipeline
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, ReadBalance
from proofforge.harnesses.solana import tokens
from proofforge.harnesses.solana.assets import ISSUER
from proofforge.harnesses.solana.workbench import Workbench

CORPUS = Path(__file__).parents[2] / "scenarios"
SPL, TOKEN_2022 = tokens.PROGRAMS.values()
AUTHORITY = bytes(ISSUER.pubkey())


@cache
def treasury_build():
    return pipeline.build(pipeline.load_contract(CORPUS / "asset_rules" / "treasury.py"), "solana")


class Treasury(Workbench):
    def __init__(self):
        super().__init__(treasury_build().artifact)
        self.chain.cluster.fund(ISSUER.pubkey())

    def make_mint(self, name, program=SPL, extensions=(), balances=(("alice", 1000),)):
        """An extension is the size of its data in the mint, and the instruction that sets it up."""
        mint = Pubkey.create_with_seed(ISSUER.pubkey(), name, program)
        size = 166 + sum(4 + size for size, _ in extensions) if extensions else 82
        keys = {"from_pubkey": ISSUER.pubkey(), "to_pubkey": mint, "base": ISSUER.pubkey(), "owner": program}
        self.as_issuer(
            system_program.create_account_with_seed({**keys, "seed": name, "lamports": 10**9, "space": size}),
            *(Instruction(program, data, [AccountMeta(mint, False, True)]) for _, data in extensions),
            Instruction(program, b"\x14\6" + AUTHORITY + b"\1" + AUTHORITY, [AccountMeta(mint, False, True)]),
        )
        self.chain.assets.adopt(name, mint, balances)
        return mint

    def as_issuer(self, *instructions):
        self.chain.cluster.set_up(instructions, ISSUER, "the test's token")

    def bind(self, token):
        return self.chain.invoke(self.program, self.program.initializer, (0, str(token)), DEPLOYER)

    def call(self, method, *args, caller="alice"):
        return self.chain.call(Call(method, args, caller))

    def instruction(self, name, *args, caller="alice"):
        method, signer = self.program.interface.method(name), self.chain.signer(caller)
        return self.chain._accounts(self.program, method, args, signer).instruction()

    def holding(self, holder, token="dollar"):
        mint = self.chain.assets.mints[token]
        return tokens.associated_address(self.key(holder), mint, self.account(mint).owner)

    def balance(self, holder, token="dollar"):
        return self.chain.read_balance(ReadBalance(token, holder)).returns

    def held(self):
        return self.chain.call(Call("counts", to=MAIN)).returns[0]


def funded_treasury(program=SPL, extensions=()):
    """Alice has paid in 400 of her 1,000 dollars."""
    bench = Treasury()
    assert bench.bind(bench.make_mint("dollar", program, extensions)).failure is None
    assert bench.call("take", 400).failure is None
    return bench


def swapped(instruction, replacements):
    accounts = [
        AccountMeta(replacements.get(each.pubkey, each.pubkey), each.is_signer, each.is_writable)
        for each in instruction.accounts
    ]
    assert accounts != instruction.accounts
    return Instruction(instruction.program_id, instruction.data, accounts)
