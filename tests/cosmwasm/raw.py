"""Messages as a wallet or another contract would write them, with no codec in between."""

import json
from functools import cache

from proofforge.harnesses.cosmwasm.app import binary
from proofforge.harnesses.protocol import MAIN, Clock, Deploy
from tests.wasm.kit import build


@cache
def built(source):
    return build(source, "cosmwasm").artifact


def deployed(chain, source, *args, name=MAIN, caller="alice"):
    outcome = chain.deploy(Deploy(built(source), args, caller, name))
    assert (outcome.failure, outcome.fault) == (None, None)
    return chain.address_of(name)


def encoded(message):
    return binary(message if isinstance(message, bytes) else json.dumps(message).encode())


def coins(**amounts):
    return [{"denom": denom, "amount": str(amount)} for denom, amount in sorted(amounts.items())]


def execute(chain, message, funds=(), caller="alice", to=MAIN, clock=None):
    """The sender is first given the funds."""
    fields = {"contract_addr": chain.address_of(to), "msg": encoded(message), "funds": list(funds)}
    return chain.app.transact(chain.actor(caller), {"wasm": {"execute": fields}}, clock or Clock())


def answer(receipt):
    """The failure's name, or else the JSON of the data."""
    if receipt.rejection:
        return receipt.rejection.failure or receipt.rejection.text
    return json.loads(receipt.data or "null")


def query(chain, message, to=MAIN):
    request = {"wasm": {"smart": {"contract_addr": chain.address_of(to), "msg": encoded(message)}}}
    return answer(chain.app.query(request, Clock()))
