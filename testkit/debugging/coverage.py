"""How often the reference ran each line, branch and function, and that as an LCOV tracefile."""

import ast
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from proofforge.compiler.contract import failures
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.frontend.python.source import Source
from proofforge.compiler.ir import nodes, walk
from proofforge.compiler.ir.module import Function, Module
from proofforge.compiler.reference.tracing import Arm
from proofforge.testkit.debugging.notation import source_name
from proofforge.testkit.debugging.sources import SourceFile, Sources
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.results import FileCounts

Counts = Counter[int | Arm]
Key = TypeVar("Key")


def coverage_of(counts: Counts, sources: Sources) -> list[FileCounts]:
    found = []
    for module in sources.modules:
        for name in dict.fromkeys(each.span.file for each in module.functions if each.span.line):
            found.append(_in_file(module, name, sources.file(module, name), counts))
    return summed(found)


def _in_file(module: Module, name: str, file: SourceFile, counts: Counts) -> FileCounts:
    functions: dict[str, int] = {}
    lines: dict[int, int] = {}
    hoisted: dict[int, int] = {}
    branches: dict[str, int] = {}
    written = _decisions(file.syntax) if file.syntax else None
    met: Counter[Span] = Counter()
    for function in (each for each in module.functions if each.span.file == name):
        _raise_to(functions, f"{function.span.line},{source_name(function.name)}", counts[id(function), 0])
        for statement, runs_early in _statements(function, name):
            span = statement.span
            _raise_to(hoisted if runs_early else lines, span.line, counts[id(statement)])
            if _is_branch(statement, written):
                met[span] += 1
                where = f"{span.line},{span.column},{span.end_line},{span.end_column},{met[span]}"
                branches |= {f"{where},{arm}": counts[id(statement), arm] for arm in (0, 1)}
    for each in module.prints:
        if each.span.file == name:
            _raise_to(lines, each.span.line, counts[id(each)])
    path = os.path.normpath(file.path)
    return FileCounts(path=path, functions=functions, lines=hoisted | lines, branches=branches)


def _raise_to(counts: dict[Key, int], key: Key, count: int) -> None:
    counts[key] = max(counts.get(key, 0), count)


def _statements(function: Function, file: str) -> Iterator[tuple[nodes.Stmt, bool]]:
    """With whether it runs before its line does, as a constant that is built ahead of a loop."""
    for _, _, block in walk.all_blocks(function.body):
        earliest = None
        for statement in reversed(block):
            line = statement.span.line
            if line and statement.span.file == file and statement.span != function.span:
                earliest = min(line, earliest or line)
                yield statement, earliest < line


def _decisions(source: Source) -> set[Span]:
    """Where the author wrote one. The compiler makes others, whose arms no test could all reach."""
    found: list[ast.expr | ast.pattern] = []
    for node in ast.walk(source.tree):
        if isinstance(node, ast.If):
            found.append(node.test)
        elif isinstance(node, ast.IfExp | ast.BoolOp):
            found.append(node)
        elif isinstance(node, ast.match_case):
            found += [node.pattern, *filter(None, [node.guard])]
        elif isinstance(node, ast.comprehension):
            found += node.ifs
    return set(map(source.span, found))


def _is_branch(statement: nodes.Stmt, written: set[Span] | None) -> bool:
    if isinstance(statement, nodes.Assert):
        return statement.failure == failures.ASSERTION_FAILED or statement.failure not in failures.BUILT_IN
    return isinstance(statement, nodes.If) and (written is None or statement.span in written)


def summed(parts: Iterable[FileCounts]) -> list[FileCounts]:
    """One for each file, in an order that does not depend on who finished first."""
    totals: dict[str, tuple[Counter[str], Counter[int], Counter[str]]] = {}
    for part in parts:
        functions, lines, branches = totals.setdefault(part.path, (Counter(), Counter(), Counter()))
        functions.update(part.functions)
        lines.update(part.lines)
        branches.update(part.branches)
    return [
        FileCounts(path=path, functions=dict(functions), lines=dict(lines), branches=dict(branches))
        for path, (functions, lines, branches) in sorted(totals.items())
    ]


def check_lcov_path(path: Path) -> None:
    """Before the tests run, so that their work is not lost, and nor is a file that was named by mistake."""
    if path.is_dir():
        raise UsageError(f"cannot write coverage to {path}: it is a folder; name a file, such as lcov.info")
    if path.suffix in (".py", ".toml", ".json", ".lean"):
        raise UsageError(f"will not write coverage to {path}: name a file such as lcov.info")


def write_lcov(path: Path, parts: Iterable[FileCounts]) -> str:
    """Returns a line that sums it up."""
    files = summed(parts)
    text = "".join(f"{line}\n" for file in files for line in _section(file))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.fsencode(text))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    lines = [count for file in files for count in file.lines.values()]
    branches = [count for file in files for count in file.branches.values()]
    return f"wrote {path}: {_hit(lines)} of {len(lines)} lines, {_hit(branches)} of {len(branches)} branches"


def _section(file: FileCounts) -> Iterator[str]:
    """As the section FILES of geninfo(1) has it."""
    yield from ("TN:", f"SF:{file.path}")
    starts = sorted((int(key.split(",")[0]), key.split(",")[1], n) for key, n in file.functions.items())
    uses = Counter(name for _, name, _ in starts)
    named = [(line, name if uses[name] == 1 else f"{name}:{line}", count) for line, name, count in starts]
    yield from (f"FN:{line},{name}" for line, name, _ in named)
    yield from (f"FNDA:{count},{name}" for _, name, count in named)
    yield from (f"FNF:{len(named)}", f"FNH:{_hit(file.functions.values())}")
    decisions: dict[tuple[int, ...], list[int]] = {}
    for key, count in sorted((tuple(map(int, key.split(","))), n) for key, n in file.branches.items()):
        decisions.setdefault(key[:-1], []).append(count)
    blocks: Counter[int] = Counter()
    for (line, *_), arms in decisions.items():
        yield from (
            f"BRDA:{line},{blocks[line]},{arm},{n if any(arms) else '-'}" for arm, n in enumerate(arms)
        )
        blocks[line] += 1
    yield from (f"BRF:{len(file.branches)}", f"BRH:{_hit(file.branches.values())}")
    yield from (f"DA:{line},{count}" for line, count in sorted(file.lines.items()))
    yield from (f"LF:{len(file.lines)}", f"LH:{_hit(file.lines.values())}", "end_of_record")


def _hit(counts: Iterable[int]) -> int:
    return sum(count > 0 for count in counts)
