"""Both clients drive real builds on every chain's embedded VM, and see what the reference sees."""

import pytest

from proofforge.compiler.contract.interface import Method
from proofforge.harnesses.protocol import MAIN, Call, Unavailable
from tests.clients.cases import RUNS, case_named
from tests.clients.drivers import driver_for
from tests.clients.rigs import RIGS


def play(case, chain, rig, driver):
    """Yields what the client saw and what it should have, for each step of the main contract."""
    interface = rig.artifact.interface
    for step, outcome in zip(case.steps, case.expected, strict=True):
        rig.step, calling = step, isinstance(step, Call)
        if calling and step.to != MAIN:
            rig.chain.call(step)
            continue
        if not calling and step.name != MAIN:
            rig.add_peer(step.of(case.artifact(chain, step.name)))
            continue
        if not calling:
            rig.upload(step.of(rig.artifact))
        method = interface.method(step.method) if calling else Method("__init__", interface.init_params)
        args = [driver.value(p.type, arg, rig) for p, arg in zip(method.params, step.args, strict=True)]
        seen = driver.send(rig, method.name, args, step.value if calling else 0)
        if outcome.failure is None:
            own = (event for event in outcome.events if event.emitter == MAIN)
            events = [driver.event(interface.event(event.name), event.values, rig) for event in own]
            result = driver.value(method.result, outcome.returns, rig) if method.result else None
            yield step, seen, {"result": result, "events": events}
        else:
            yield step, seen, {"failure": outcome.failure}


@pytest.mark.parametrize("language", ["python", "typescript"])
@pytest.mark.parametrize(("name", "chain"), [(name, chain) for name in RUNS for chain in RUNS[name]])
def test_a_client_sees_what_the_reference_sees(name, chain, language, request):
    case, driver = case_named(name), driver_for(language, name, request)
    try:
        rig = RIGS[chain](case.artifact(chain), list(case.paths))
    except Unavailable as missing:
        pytest.skip(str(missing))
    steps = 0
    for step, seen, expected in play(case, chain, rig, driver):
        assert seen == expected, step
        steps += 1
    assert steps > 1
