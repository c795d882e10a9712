"""Random pairs of versions, and a check that a chain which accepts one upgrades and keeps its state.

`python -m tests.upgrades.pairs TARGET FIRST_SEED COUNT` tries more of them than the tests do.
"""

import copy
import random
import sys
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from proofforge.testkit.fixture.chain import Chain
from proofforge.testkit.running.selection import Settings, select_lanes

# Each type with its zero and another value, as the fixture spells them.
TYPES = {
    "bool": (False, True),
    "u8": (0, 201),
    "i32": (0, -70_000),
    "u64": (0, 2**63 + 5),
    "u256": (0, 2**255 + 9),
    "Address": ("", "carol"),
    "Hash": (bytes(32), bytes(range(32))),
    "String[Literal[40]]": ("", "a text of more than thirty-two bytes"),
    "Mode": ("A", "B"),
    "u16 | None": (None, 513),
    "Array[u16, Literal[3]]": ([0, 0, 0], [1, 2, 3]),
    "List[u32, Literal[3]]": ([], [7, 8]),
    "Pair": ({"left": 0, "right": 0}, {"left": 3, "right": 2**40}),
}
KEYS = [(), (), (), ("u8",), ("Address",), ("Mode", "u64")]
AGGREGATES = ("Array", "List", "Pair")


@dataclass
class Version:
    variables: dict = field(default_factory=dict)
    """Each one's keys and type."""
    events: dict = field(default_factory=lambda: {"Rang": ["n"]})
    failures: list = field(default_factory=lambda: ["First", "Second"])
    modes: list = field(default_factory=lambda: ["A", "B"])
    pair: str = "Pair"
    pair_fields: list = field(default_factory=lambda: ["left: u8", "right: u64"])
    extras: dict = field(default_factory=lambda: {"peek": "@view\n    def peek(self) -> u8: return 1"})
    migrates: bool = False

    def source(self):
        lines = ["from enum import Enum", "from typing import Literal", "from proofforge import *"]
        lines += ["class Mode(Enum):", *(f"    {mode} = {at}" for at, mode in enumerate(self.modes))]
        lines += ["class Pair(Struct):", *(f"    {each}" for each in self.pair_fields)]
        for name, fields in self.events.items():
            lines += [f"class {name}(Event):", *(f"    {each}: u8" for each in fields)]
        lines.append("class Subject(Contract, upgradeable=True):")
        for name, (keys, type_) in self.variables.items():
            lines.append(f"    {name}: " + "".join(f"Map[{key}, " for key in keys) + type_ + "]" * len(keys))
        for name, (keys, type_) in self.variables.items():
            params = "".join(f"k{at}: {key}, " for at, key in enumerate(keys))
            place = f"self.{name}" + "".join(f"[k{at}]" for at in range(len(keys)))
            value = "value.copy()" if type_.startswith(AGGREGATES) else "value"
            lines += [
                "    @entry",
                f"    def set_{name}(self, {params}value: {type_}) -> None: {place} = {value}",
            ]
        lines += ["    @entry", "    def ring(self, n: u8) -> None:"]
        lines += [f'        assert n != {len(name)}, "{name}"' for name in self.failures]
        lines += [
            f"        emit({name}({', '.join('n' for _ in fields)}))" for name, fields in self.events.items()
        ]
        lines += [f"    {text}" for text in self.extras.values()]
        if self.migrates:
            lines += ["    runs: u8", "    @migrate", "    def count(self, by: u8) -> None: self.runs += by"]
        return "\n".join(lines).replace("Pair", self.pair) + "\n"


def _inserted(rng, items, item):
    items.insert(rng.randint(0, len(items)), item)
    return items


def _add_variable(rng, new):
    added = f"v{len(new.variables)}_{rng.randrange(1000)}", (rng.choice(KEYS), rng.choice(list(TYPES)))
    new.variables = dict(_inserted(rng, list(new.variables.items()), added))


def _ask_presence(rng, new):
    for name, (keys, _) in new.variables.items():
        if len(keys) == 1:
            new.extras["has"] = f"@view\n    def has(self, k: {keys[0]}) -> bool: return k in self.{name}"


def _retype(rng, new):
    name = rng.choice(list(new.variables))
    new.variables[name] = new.variables[name][0], rng.choice(list(TYPES))


# Every chain must accept these.
ADDITIONS = [
    _add_variable,
    _add_variable,
    _add_variable,
    lambda rng, new: new.events.setdefault(rng.choice(["Added", "State", "V0Key", "V1Key", "Store"]), ["x"]),
    lambda rng, new: _inserted(rng, new.failures, "Seventh"),
    lambda rng, new: new.modes.append(f"M{len(new.modes)}"),
    lambda rng, new: new.extras.update(more="@entry\n    def more(self) -> u64: return block_time()"),
    lambda rng, new: setattr(new, "migrates", True),
    lambda rng, new: setattr(
        new, "variables", dict(rng.sample(list(new.variables.items()), len(new.variables)))
    ),
]
# A chain may refuse these.
CHANGES = [
    _retype,
    _ask_presence,
    lambda rng, new: new.events["Rang"].append(f"field{len(new.events['Rang'])}"),
    lambda rng, new: setattr(new, "events", {"Rang2": ["n"]}),
    lambda rng, new: new.failures.remove("First"),
    lambda rng, new: setattr(new, "pair", "Couple"),
    lambda rng, new: new.pair_fields.reverse(),
    lambda rng, new: new.modes.reverse(),
    lambda rng, new: new.extras.pop("peek"),
    lambda rng, new: new.extras.update(peek="@view\n    def peek(self, n: u8) -> u8: return n"),
    lambda rng, new: new.extras.update(peek="@view\n    def peek(self) -> u64: return block_time()"),
    lambda rng, new: new.extras.update(peek="@entry\n    def peek(self) -> None: ..."),
    lambda rng, new: new.extras.update(init="def __init__(self) -> None: ..."),
]


def random_pair(seed):
    """An even seed makes only additions."""
    rng, old = random.Random(seed), Version()
    for at in range(rng.randint(1, 5)):
        old.variables[f"v{at}"] = rng.choice(KEYS), rng.choice(list(TYPES))
    new = copy.deepcopy(old)
    for edit in (*rng.choices(ADDITIONS, k=rng.randint(1, 4)), *rng.sample(CHANGES, seed % 2)):
        edit(rng, new)
    return old, new


def _read(contract, name, keys):
    value = getattr(contract.state, name)
    for key in keys:
        value = value[TYPES[key][1]]
    return value


def _write(contract, name, keys, type_):
    contract.call(f"set_{name}", *(TYPES[key][1] for key in keys), TYPES[type_][1])


def try_pair(chain, folder, seed):
    """Whether the build accepted it."""
    old, new = random_pair(seed)
    for name, version in (("old.py", old), ("new.py", new)):
        (folder / name).write_text(version.source(), encoding="utf-8")
    contract = chain.deploy(folder / "old.py")
    for name, (keys, type_) in old.variables.items():
        _write(contract, name, keys, type_)
    try:
        contract.upgrade(folder / "new.py", *[3] * new.migrates)
    except AssertionError as error:
        if seed % 2 and "error[PF0310]" in str(error):
            return False
        raise
    for name, (keys, type_) in new.variables.items():
        assert _read(contract, name, keys) == TYPES[type_][name in old.variables], (seed, name)
    for name in new.variables.keys() - old.variables.keys():
        _write(contract, name, *new.variables[name])
    for name, (keys, type_) in new.variables.items():
        assert _read(contract, name, keys) == TYPES[type_][1], (seed, name)
    with chain.fails("Second"):
        contract.ring(len("Second"))
    contract.ring(0)
    assert not new.migrates or contract.state.runs == 3
    return True


if __name__ == "__main__":
    [lane], first, count = select_lanes(sys.argv[1:2]), int(sys.argv[2]), int(sys.argv[3])
    accepted = Counter()
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as scratch, closing(Chain(lane, Settings(), [Path()])) as fresh:
            try:
                accepted[try_pair(fresh, Path(scratch), seed)] += 1
            except Exception as error:
                error.add_note(f"the seed is {seed}")
                raise
    print(f"{accepted[True]} upgraded and kept their state; {accepted[False]} were refused")
