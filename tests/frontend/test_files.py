"""Files as people save them, neighbours, the stated limits, and input that is simply wrong."""

import ast
import contextlib
import functools
import random
from pathlib import Path

import pytest

from proofforge.compiler.checks.verifier import verify
from proofforge.compiler.contract import limits
from proofforge.compiler.contract.diagnostics import Refusal, UsageError
from proofforge.compiler.frontend.python import load, load_source
from proofforge.compiler.frontend.python.errors import MAX_DIAGNOSTICS
from tests.frontend.support import PRELUDE, compiled, deployed, diagnostics

CORPUS = Path(__file__).parents[2] / "scenarios"
CLEAN = f'''{PRELUDE}
class Zähler(Contract):
    größe: u64

    @entry
    def erhöhe(self, um: u64) -> String[Literal[9]]:
        assert um > 0, "Zu klein: ü"
        self.größe += um
        return """a
b"""
'''
VIEW = PRELUDE + "class C(Contract):\n @view\n def f(self, x: u64) -> u64:\n  "


def saved(folder, **files):
    for name, data in files.items():
        path = folder / (name.replace("__", "/") + ".py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / "main.py"


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(CLEAN.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(CLEAN.replace("\n", "\r").encode(), id="cr"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(CLEAN.replace("    ", "\t").encode(), id="tabs"),
        pytest.param(CLEAN.rstrip().encode(), id="no last newline"),
        pytest.param(CLEAN.replace("größe +=", "gro\u0308ße +=").encode(), id="decomposed name"),
        pytest.param(("# coding: latin-1\n" + CLEAN).encode("latin-1"), id="declared encoding"),
    ],
)
def test_saved_differently_it_is_the_same_contract(tmp_path, data):
    assert load(saved(tmp_path / "my contracts (é)", main=data)) == load_source(CLEAN)


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (CLEAN.encode("utf-16"), 1, "UTF-16"),
        (CLEAN.encode("cp1252"), 4, "not valid utf-8"),
        (b"# coding: hex\n", 1, "cannot be decoded"),
        (CLEAN.replace("        self", "\tself").encode(), 10, "tabs"),
        (CLEAN.replace("um > 0", "um\u00a0> 0").encode(), 9, "U+00A0"),
    ],
    ids=["utf-16", "cp1252", "no text encoding", "mixed tabs", "no-break space"],
)
def test_an_unreadable_file_names_its_cause(tmp_path, data, line, cause):
    [found] = diagnostics(saved(tmp_path, main=data))
    assert (found.code, found.span.line) == ("PF0101", line)
    assert cause in found.message


def test_columns_count_characters(tmp_path):
    [found] = diagnostics(saved(tmp_path, main=CLEAN.replace("+= um", "+= übel")))
    assert (found.span.line, found.span.column, found.span.end_column) == (10, 23, 27)


def test_a_missing_file_is_bad_usage(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.py"):
        load(tmp_path / "absent.py")


def test_neighbours_are_imported_in_each_of_pythons_ways(tmp_path):
    main = saved(
        tmp_path,
        main="import proofforge as pf\nimport rates\nfrom . import rates as again\n"
        "from lib.fees import fee as charge\n"
        "class C(pf.Contract):\n @pf.view\n def fee(self) -> pf.u64:\n"
        "  return charge(1000) + rates.BPS + again.BPS",
        rates="BPS = 30",
        lib__fees=PRELUDE + "from ..rates import BPS\ndef fee(x: u64) -> u64:\n return x * BPS // 10_000",
    )
    assert deployed(load(main))("fee") == 63


def test_a_neighbours_mistake_is_reported_in_its_own_file(tmp_path):
    main = saved(tmp_path, main="from lib.a import A\n" + VIEW + "return A + y", lib__a="\nA = 1 / 2")
    assert [(each.code, str(each.span)) for each in diagnostics(main)] == [("PF0205", "lib/a.py:2:5")]


def test_an_import_cycle_is_spelled_out(tmp_path):
    main = saved(tmp_path, main="import a\n" + VIEW + "return 1", a="import b", b="import a")
    assert [each.message for each in diagnostics(main)] == ["the imports form a cycle: a.py -> b.py -> a.py"]


def test_two_files_cannot_give_clients_two_things_of_one_name(tmp_path):
    records = "class P(Struct):\n a: u8\nclass E(Event):\n a: u8\n"
    body = "emit(E(P(1).a))\n  emit(other.E(1))\n  other.P(1)\n  return 1"
    main = saved(tmp_path, main="import other\n" + VIEW + body + "\n" + records, other=PRELUDE + records)
    assert [(each.code, each.span.file) for each in diagnostics(main)] == [("PF0105", "other.py")] * 2


def doubling_structs(levels, fields="ab"):
    lines = (f"class S{k + 1}(Struct):\n" + "".join(f" {f}: S{k}\n" for f in fields) for k in range(levels))
    return PRELUDE + "S0 = u8\n" + "".join(lines)


PAST_A_LIMIT = {
    "file": "#" * (limits.MAX_SOURCE_BYTES + 1),
    "parentheses": VIEW + "return " + "(" * 5000 + "x" + ")" * 5000,
    "sum": VIEW + "return x" + "+x" * 61,
    "endless sum": VIEW + "return x" + "+x" * 200_000,
    "endless not": VIEW + "return " + "not " * 50_000 + "x",
    "attributes": VIEW + "return x" + ".a" * 100_000,
    "elif": VIEW + "if x == 0: pass\n" + "  elif x == 1: pass\n" * 61,
    "comparison chain": VIEW + "assert x" + " < x" * 5000,
    "power": VIEW + "return 2**2**99",
    "shift": VIEW + "return 1 << 2**99",
    "squaring": "A0 = 2**64\n" + "".join(f"A{k + 1} = A{k} * A{k}\n" for k in range(99)),
    "hex literal": VIEW + "return 0x" + "f" * 100_000,
    "decimal literal": VIEW + "return " + "9" * 100_000,
    "text": VIEW + f'b"{"x" * (limits.MAX_BYTES_CAPACITY + 1)}"',
    "range": VIEW + "for i in range(10**100): pass",
    "array": PRELUDE + f"A = Array[u8, Literal[{limits.MAX_ARRAY_LENGTH + 1}]]",
    "deep type": doubling_structs(99),
    "wide type": doubling_structs(8, "abcdefghijklmnop"),
    "enum": "import enum\nclass E(enum.Enum):\n" + "".join(f" M{k} = {k}\n" for k in range(257)),
    "ancestry": "class B0: ...\n" + "".join(f"class B{k + 1}(B{k}): ...\n" for k in range(99)),
    "expansion": f"{PRELUDE}R = Array[u8, Literal[200]]\nA = R({'1,' * 200})\n"
    + f"B = Array[R, Literal[300]]({'A.copy(),' * 300})",
    "closures": VIEW + "f = lambda: x;" * 101,
    "errors": VIEW + "y;" * (MAX_DIAGNOSTICS * 10),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(tmp_path, name):
    found = diagnostics(saved(tmp_path, main=PAST_A_LIMIT[name]))
    assert any(each.code == "PF0102" and "limit" in each.message for each in found)


def test_a_chain_of_imports_has_a_limit(tmp_path):
    chain = {f"m{k}": f"import m{k + 1}" for k in range(99)}
    assert [each.code for each in diagnostics(saved(tmp_path, main="import m0", **chain))] == ["PF0102"]


def test_input_just_within_the_limits_is_accepted():
    branches = "".join(f"  elif x == {k}: return x{'+x' * 58}\n" for k in range(1, limits.MAX_NESTING))
    call = deployed(compiled(VIEW + "if x == 0: return 0\n" + branches + "  return 1"))
    assert call("f", 59) == 59 * 59


def mutated(rng, text, donors):
    """Puts a piece of some contract where another stood, which mostly keeps the file valid Python."""
    kind = rng.choice([ast.expr, ast.expr, ast.stmt])
    lines, hole = text.encode().splitlines(keepends=True), rng.choice(pieces(text, kind))
    start = sum(map(len, lines[: hole.lineno - 1])) + hole.col_offset
    end = sum(map(len, lines[: hole.end_lineno - 1])) + hole.end_col_offset
    piece = ast.unparse(rng.choice(pieces(rng.choice([text, text, rng.choice(donors)]), kind)))
    piece = piece.replace("\n", "\n" + " " * hole.col_offset)
    return (text.encode()[:start] + piece.encode() + text.encode()[end:]).decode()


@functools.cache
def pieces(text, kind):
    return [node for node in ast.walk(ast.parse(text)) if isinstance(node, kind)]


def check_mutants(seed, count):
    paths = [path for path in sorted(CORPUS.glob("*/*.py")) if path.stat().st_size < 5000]
    paths += sorted(Path(__file__).parent.glob("refused/*.py"))
    paths.append(Path(__file__).with_name("protocol_meanings.py"))
    texts = {path: path.read_text(encoding="utf-8") for path in paths}
    rng, accepted = random.Random(seed), 0
    for _ in range(count):
        path = rng.choice(paths)
        text = mutated(rng, texts[path], list(texts.values()))
        with contextlib.suppress(Refusal):
            assert verify(load_source(text, path.name, path.parent)) == [], text
            accepted += 1
    return accepted


def test_a_mutated_contract_is_refused_or_well_formed():
    assert check_mutants(seed=0, count=250) >= 12


@pytest.mark.parametrize(
    ("files", "fee"),
    [
        ({"lib/fees.py": "FEE = 1"}, 1),
        ({"lib/fees.py": "FEE = 1", "lib/__init__.py": ""}, 1),
        ({"lib/fees.py": "FEE = 1", "lib/__init__.py": "from lib import fees"}, 1),
        (
            {
                "lib/fees.py": "FEE = 1",
                "lib/__init__.py": "from . import new as fees",
                "lib/new.py": "FEE = 2",
            },
            2,
        ),
        ({"lib/fees.py": "FEE = 1", "lib/fees/__init__.py": "FEE = 3"}, 3),
        ({"lib/fees.py": "FEE = 1", "lib.py": "import old as fees", "old.py": "FEE = 4"}, 4),
    ],
)
def test_packages_resolve_as_in_cpython(tmp_path, files, fee):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "main.py").write_text(
        "from lib import fees\nfrom proofforge import Contract, u64, view\n"
        "class C(Contract):\n    @view\n    def fee(self) -> u64:\n        return fees.FEE\n"
    )
    [function] = load(tmp_path / "main.py").functions
    assert function.body[-1].values[0].value == fee


@pytest.mark.parametrize("name", ["Paid", "Asset", "Issued", "List", "migrate", "succeeds", "i64"])
def test_a_files_own_name_wins_over_one_that_a_star_brought(name):
    early = f"def early() -> u64:\n return {name}(7).amount\n"
    own = f"class {name}(Struct):\n amount: u64\n"
    view = "class C(Contract):\n @view\n def f(self) -> u64:\n  return early()\n"
    assert deployed(load_source(PRELUDE + early + own + view))("f") == 7
