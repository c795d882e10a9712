"""Compiles a contract once for each fault, in its own file and in those that it imports."""

import ast
import functools
import importlib.util
import io
import os
import tokenize
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from proofforge.compiler.build import pipeline
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.environment.recursion import deep_recursion
from proofforge.compiler.frontend import python
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.json_form import fingerprint
from proofforge.compiler.ir.module import Module
from proofforge.testkit.mutation.faults import Fault, Syntax, edited, faults_in


@dataclass(frozen=True)
class Mutant:
    file: Path
    line: int
    column: int
    original: str
    replacement: str
    data: bytes
    """The whole file, with the fault."""
    _compiled: dict[Path, Module] = field(default_factory=dict)

    def of(self, path: Path) -> Module:
        """The contract in that file, as the fault leaves it. Raises `Refusal`."""
        if (key := path.resolve()) not in self._compiled:
            name = Path(os.path.relpath(self.file, path.parent)).as_posix()
            name = path.name if key == self.file.resolve() else name
            self._compiled[key] = pipeline.check_module(python.load(path, {name: self.data}))
        return self._compiled[key]

    def among(self, modules: Mapping[str, Module], paths: Mapping[str, Path]) -> dict[str, Module]:
        """A run's contracts and versions. Each that has code of the file has the fault. Raises `Refusal`."""
        return {
            key: self.of(paths[key]) if self._is_in(module, paths[key]) else module
            for key, module in modules.items()
        }

    def _is_in(self, module: Module, path: Path) -> bool:
        return self.file.resolve() in (each.resolve() for each in _files_of(module, path))


class Seeder:
    def __init__(self, path: Path, module: Module) -> None:
        self._path, self._seen = path, {fingerprint(module)}
        self._faults: list[tuple[_File, Fault]] = [
            (file, fault) for file in map(_File, _files_of(module, path)) for fault in file.faults
        ]

    def __len__(self) -> int:
        return len(self._faults)

    def __iter__(self) -> Iterator[Mutant | None]:
        """None for a fault that is refused, or that compiles as the original or an earlier mutant does."""
        return (self._seed(file, fault) for file, fault in self._faults)

    def _seed(self, file: "_File", fault: Fault) -> Mutant | None:
        for replacement in fault.replacements:
            with deep_recursion():
                try:
                    code = fingerprint((mutant := file.mutant(fault.node, replacement)).of(self._path))
                except Refusal:
                    continue
            if code in self._seen:
                return None
            self._seen.add(code)
            return mutant
        return None


class _File:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        self._path, self._text = path, importlib.util.decode_source(data)
        self._encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]

    @functools.cached_property
    def faults(self) -> list[Fault]:
        with warnings.catch_warnings(action="ignore"), deep_recursion():
            return faults_in(ast.parse(self._text))

    def mutant(self, node: Syntax, replacement: Syntax) -> Mutant:
        before = self._text.split("\n")[node.lineno - 1].encode()[: node.col_offset].decode()
        data = edited(self._text, node, replacement).encode(self._encoding, "backslashreplace")
        old, new = ast.unparse(node), ast.unparse(replacement)
        return Mutant(self._path, node.lineno, len(before) + 1, old, new, data)


def _files_of(module: Module, path: Path) -> list[Path]:
    """Those that hold its code, its own first."""
    if path.suffix.lower() != ".py":
        return []
    spans = (each.span for function in module.functions for each in walk.statements(function.body))
    names = dict.fromkeys([path.name, *(span.file for span in spans if span.line)])
    return [path.parent / name for name in names if (path.parent / name).is_file()]
