"""Static checks, regions, gas, wasmd's rules and the bank. Each holds on wasmvm as on our host."""

from dataclasses import replace

import pytest

from proofforge.harnesses.cosmwasm import addresses
from proofforge.harnesses.protocol import Call, Deploy, Emitted, Inapplicable, Outcome, Payment
from tests.cosmwasm.probes import FALSE, PARTS, STORE, TRUE, probe, response
from tests.wasm_hosts import opened

BOB = addresses.derive("bob", contract=False)
LONG_ADDRESS = "cosmwasm1h34lmpywh4upnjdg90cjf4j70aee6z8qqfspugamjp42e4q28kqs8s7vcp"
READ = "(drop (call $db_read <<key>>))"


def event(type_="Seen", key="n", value="1"):
    return response(events=[{"type": type_, "attributes": [{"key": key, "value": value}]}])


def sends(*amounts, to=BOB, denom="stake"):
    banks = [{"send": {"to_address": to, "amount": [{"denom": denom, "amount": str(n)}]}} for n in amounts]
    return response(messages=[{"id": 0, "msg": {"bank": bank}, "reply_on": "never"} for bank in banks])


def filled(size):
    return f"""(local.set 0 (call $allocate (i32.const {size})))
               (i32.store offset=8 (local.get 0) (i32.const {size})) (local.get 0)"""


def act(executor, body, value=0):
    """The outcome of `body` after a write, and whether that write stayed."""
    chain = executor.start()
    chain.address_of("bob")
    assert chain.deploy(Deploy(probe(STORE + body))).agrees_with(Outcome())
    return chain.call(Call("act", value=value)), chain.call(Call("stored")).returns


REFUSED = {
    "bounded memory": {"memory": '(memory (export "memory") 8 9)'},
    "large memory": {"memory": '(memory (export "memory") 513)'},
    "no version": {"version": ""},
    "old version": {"version": '(func (export "interface_version_7"))'},
    "two versions": {"extra": '(func (export "interface_version_9"))'},
    "no deallocate": {"deallocate": ""},
    "unknown import": {"imports": PARTS["imports"] + '(import "env" "sha256" (func))'},
    "unknown capability": {"extra": '(func (export "requires_magic"))'},
    "unbounded table": {"extra": "(table 1 funcref)"},
    "large table": {"extra": "(table 1 2501 funcref)"},
    "101 locals": {"extra": f"(func (local {'i32 ' * 101}))"},
    "10,100 locals": {"extra": f"(func (local {'i32 ' * 100}))" * 101},
    "101 parameters": {"extra": f"(func (param {'i32 ' * 101}))"},
    "two results": {"extra": "(func (result i32 i32) (i32.const 1) (i32.const 1))"},
    "bulk memory": {"extra": "(func (memory.fill (i32.const 0) (i32.const 0) (i32.const 0)))"},
    "references": {"extra": "(func (drop (ref.null func)))"},
    "SIMD": {"extra": "(func (drop (v128.const i64x2 0 0)))"},
}
FAULTS = {
    "trap": "(unreachable)",
    "null region": "(i32.const 0)",
    "region outside memory": "(i32.const -16)",
    "length past capacity": "(i32.store offset=8 (local.get 0) (i32.const 9999)) (local.get 0)",
    "long key": f"{filled(65_537)} (call $db_remove) {response()}",
    "long value": f"<<k>> {filled(131_073)} (call $db_write) {response()}",
    "not JSON": "<<nonsense>>",
    "neither ok nor error": "<<{}>>",
    "data not base64": response(data="!"),
    "data without a result": response(data="MQ=="),
    "short event type": event("Up", "field._n"),
    "unknown event": event("Other"),
    "reserved key": event("event.Up", "_n"),
    "empty value": response(attributes=[{"key": "a", "value": " "}]),
    "empty key": response(attributes=[{"key": "", "value": "1"}]),
    "value out of range": event(value="256"),
    "negative coin": sends(-1),
}
PRICED = {
    "storage": f"{STORE} {READ} (call $db_remove <<key>>) {READ}",
    "addresses": f"(drop (call $addr_validate <<{BOB}>>)) (drop (call $addr_validate <<bob>>))",
    "loop": f"""(local {"i32 " * 100}) (loop (block (br_table 0 0 (local.get 3)))
        (if (local.get 3) (then (nop)) (else (nop) (nop)))
        (br_if 0 (i32.lt_u (local.tee 3 (i32.add (local.get 3) (i32.const 1))) (i32.const 5000))))""",
    "largest record": f"{filled(65_536)} {filled(131_072)} (call $db_write)",
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_module_that_fails_a_static_check_is_refused(executor, name):
    (outcome,) = executor.run([Deploy(probe(**REFUSED[name])), Call("act")])
    assert "the module" in outcome.fault


def test_a_broken_artifact_is_a_fault(executor):
    whole = probe()
    (outcome,) = executor.run([Deploy(replace(whole, files={"a.wasm": whole.code[:-9]})), Call("act")])
    assert "the module" in outcome.fault


@pytest.mark.parametrize("name", FAULTS)
def test_a_broken_rule_is_a_fault_and_is_rolled_back(executor, name):
    outcome, stored = act(executor, FAULTS[name])
    assert (outcome.fault is not None, outcome.failure, stored) == (True, None, False)


@pytest.mark.parametrize("name", PRICED)
def test_gas_equals_wasmvms(name):
    steps = [Deploy(probe(PRICED[name] + response())), Call("act", value=3), Call("stored")]
    ours, theirs = (opened("wasm-cosmwasm", each).run(steps) for each in ("wasmtime", "wasmvm"))
    assert [outcome.fault for outcome in ours + theirs] == [None] * 6
    assert [outcome.cost for outcome in ours] == [outcome.cost for outcome in theirs]


def test_an_endless_loop_runs_out_of_gas(executor):
    assert "gas" in act(executor, "(loop (br 0)) (unreachable)")[0].fault.lower()


def test_a_query_may_not_write(executor):
    assert "writ" in executor.run([Deploy(probe(query=STORE + TRUE)), Call("stored")])[1].fault


def test_an_error_is_a_failure_and_is_rolled_back(executor):
    outcome, stored = act(executor, '<<{"error":"Nö"}>>')
    assert (outcome.failure, outcome.fault, stored) == ("Nö", None, False)


def test_events_are_trimmed_and_lose_their_prefixes(executor):
    outcome, stored = act(executor, event(" event.Up ", "field._n\t", " 7"))
    assert (outcome.events, stored) == ((Emitted("Up", (7,)),), True)


@pytest.mark.parametrize(
    ("address", "valid"),
    [
        (BOB, True),
        (LONG_ADDRESS, True),
        (BOB.upper(), False),
        (LONG_ADDRESS[:-1] + "q", False),
        ("a12uel5l", False),
    ],
)
def test_addresses_are_validated(executor, address, valid):
    query = f"(select {FALSE} {TRUE} (call $addr_validate <<{address}>>))"
    assert executor.run([Deploy(probe(query=query)), Call("stored")])[1].returns is valid


def test_payments_come_out_of_the_balance(executor):
    chain = executor.start()
    chain.address_of("bob")
    chain.deploy(Deploy(probe(sends(3, 4))))
    assert chain.call(Call("act", value=13)).payments == (Payment("bob", 3), Payment("bob", 4))
    snapshot = chain.snapshot()
    for _ in range(2):
        assert [chain.call(Call("act", value=n)).failure for n in (0, 1, 6)] == [
            "PaymentFailed",
            None,
            "PaymentFailed",
        ]
        chain.restore(snapshot)


@pytest.mark.parametrize("body", [sends(3, 3), sends(1, to="bob"), sends(1, denom="atom")], ids=range(3))
def test_a_payment_that_cannot_be_made_undoes_the_call(executor, body):
    outcome, stored = act(executor, body, value=5)
    assert outcome.agrees_with(Outcome(failure="PaymentFailed"))
    assert stored is False


def test_a_message_that_is_not_run_gives_no_verdict(executor):
    message = {"id": 0, "msg": {"wasm": {"clear_admin": {"contract_addr": BOB}}}, "reply_on": "never"}
    with pytest.raises(Inapplicable, match="`wasm` message"):
        act(executor, response(messages=[message]))
