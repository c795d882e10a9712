"""The EVM's counters, short circuits and tables, against CPython's run of the same source."""

import itertools
from textwrap import indent

import pytest

from proofforge.harnesses.protocol import Call
from tests.evm.kit import deployed

ROUTINES = {
    "a cursor that falls, read after a break": """
j = len(xs)
for item in reversed(xs):
    if item <= a:
        break
    j -= 1
return j""",
    "two steppers, of which a break sets one": """
up = a
down = 100
for i in range(len(xs)):
    up += 3
    if xs[i] == a:
        down = i
        break
    down -= 2
return up * 1000 + down""",
    "a step that some rounds skip": """
count = 0
for item in xs:
    if item == a:
        continue
    count += 1
return count""",
    "an index that only the return wants": """
for i in range(1, len(xs), 2):
    if xs[i] == a:
        return i * 7 + 1
return 0""",
    "an inner loop that leaves with the outer index": """
found = 0
for i in range(len(xs)):
    for j in range(len(xs)):
        if xs[j] > xs[i] + a:
            found += i * 8 + j
            break
return found""",
    "variables that change places": """
old = 1
new = a
for _ in xs:
    old, new = new, new + 2
return old * 100 + new""",
    "conditions that skip a read": """
total = 0
for i in range(len(xs)):
    if i == 0 or xs[i - 1] < a or xs[i - 1] // xs[i] == 2:
        total += xs[i]
        total *= 3
    elif i + 1 < len(xs) and xs[i + 1] != a:
        total += 1
        total *= 5
return total""",
    "a table of several words": f"""
total = 0
for item in xs:
    total = total * 256 + u64({bytes(range(180, 250))!r}[item * 9 + a * 2 + 3])
return total""",
}
LISTS = ((), (3,), (1, 2), (6, 3, 1, 2, 5), (2, 6, 4, 3, 3, 1))
HEAD = "def run(self, xs: List[u64, Literal[24]], a: u64) -> u64:"


def contract(body):
    return deployed(f"class Sample(Contract):\n    @view\n    {HEAD}{indent(body, ' ' * 8)}\n")


@pytest.mark.parametrize("name", ROUTINES)
def test_it_computes_what_cpython_does(name):
    python, chain = {"u64": int}, contract(ROUTINES[name])
    exec(f"def run(xs, a):{indent(ROUTINES[name], '    ')}", python)
    for args in itertools.product(LISTS, range(7)):
        assert chain.call(Call("run", args)).returns == python["run"](*args), args


def test_an_item_of_the_calldata_is_copied_if_it_is_changed():
    chain = deployed("""
    class Pair(Struct):
        left: u64
        right: u64

    class Sample(Contract):
        @view
        def run(self, pairs: List[Pair, Literal[4]]) -> u64:
            total = 0
            for pair in pairs:
                changed = pair.copy()
                changed.left += 1
                chosen = pair.copy()
                if pair.left > 4:
                    chosen = pairs[0].copy()
                total = total * 100 + changed.left * pair.left + chosen.right
            return total
    """)
    assert chain.call(Call("run", (((2, 3), (5, 7)),))).returns == (3 * 2 + 3) * 100 + 6 * 5 + 3
