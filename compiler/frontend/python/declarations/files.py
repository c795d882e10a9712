"""Reads a contract's file and the neighbours that it imports, binding names from top to bottom."""

import ast
import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from proofforge.compiler.contract.limits import MAX_NESTING
from proofforge.compiler.frontend.python.declarations import annotations, definitions
from proofforge.compiler.frontend.python.declarations.classes import ClassReader
from proofforge.compiler.frontend.python.declarations.libraries import library
from proofforge.compiler.frontend.python.errors import Abandoned, Code
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.source import Located, Source, is_filler, read_bytes, too_deep
from proofforge.compiler.frontend.python.symbols import Broken, Namespace, Routine, Scope, Symbol

_PACKAGE_FILE = "__init__.py"


class FileReader:
    def __init__(
        self, program: Program, folder: Path | None, given: Mapping[str, bytes] | None = None
    ) -> None:
        self._program = program
        self._folder = folder
        self._given = given or {}
        self._classes = ClassReader(program)
        self._modules: dict[str, Namespace | Broken] = {}
        self._reading: list[str] = []

    def read(self, name: str, data: bytes) -> Scope:
        scope = Scope(Source(name, data))
        self._reading.append(name)
        for statement in scope.source.tree.body:
            with self._program.report:
                self._statement(scope, statement)
            if scope.starred:  # Once used, a name keeps its meaning.
                scope.starred.difference_update(_used_at_once(statement))
        self._reading.pop()
        return scope

    def _statement(self, scope: Scope, statement: ast.stmt) -> None:
        match statement:
            case ast.Import():
                for alias in statement.names:
                    name = alias.asname or alias.name.partition(".")[0]
                    self._define(scope, name, alias, partial(self._import, scope, alias))
            case ast.ImportFrom(names=[ast.alias("*")]):
                module = self._module(scope, statement.module or "", statement.level, statement)
                ours = library("proofforge")
                for name, symbol in module.names.items():
                    if not name.startswith("_"):
                        scope.bind(name, symbol, statement)
                        if ours and ours.names.get(name) == symbol:
                            scope.starred.add(name)
            case ast.ImportFrom():
                for alias in statement.names:
                    meaning = partial(self._import_from, scope, statement, alias)
                    self._define(scope, alias.asname or alias.name, alias, meaning)
            case ast.ClassDef():
                self._define(scope, statement.name, statement, partial(self._classes.read, scope, statement))
            case ast.FunctionDef():
                self._define(scope, statement.name, statement, partial(Routine, statement, scope))
            case ast.Assign() | ast.AnnAssign():
                target = definitions.defined_name(scope, statement)
                if target.id != "__all__":
                    meaning = partial(definitions.definition, self._program, scope, statement)
                    self._define(scope, target.id, target, meaning)
            case _ if not is_filler(statement):
                hint = "a contract's file is never run; it holds imports, constants, types and functions"
                raise scope.refuse(Code.STATEMENT, "this cannot stand outside a function", statement, hint)

    def _define(self, scope: Scope, name: str, node: Located, meaning: Callable[[], Symbol]) -> None:
        with self._program.report:
            scope.bind(name, meaning(), node)
        scope.names.setdefault(name, Broken())

    def _import(self, scope: Scope, alias: ast.alias) -> Symbol:
        module = self._module(scope, alias.name, 0, alias)
        package, dot, _ = alias.name.partition(".")
        if alias.asname or not dot:
            return module
        if known := library(package):
            return known
        hint = f"write `from {alias.name} import NAME`"
        raise scope.refuse(Code.IMPORT, "a file in another folder cannot be imported whole", alias, hint)

    def _import_from(self, scope: Scope, statement: ast.ImportFrom, alias: ast.alias) -> Symbol:
        if statement.module is None:
            return self._module(scope, alias.name, statement.level, alias)
        dotted, level = statement.module, statement.level
        inner, outer = f"{dotted}.{alias.name}", self._file_name(scope, dotted, level)
        is_submodule = (level or not library(dotted)) and self._exists(self._file_name(scope, inner, level))
        if is_submodule and (outer in self._reading or not self._exists(outer)):
            return self._module(scope, inner, level, alias)
        module = self._module(scope, dotted, level, statement)
        if is_submodule and outer.endswith(_PACKAGE_FILE) and alias.name not in module.names:
            return self._module(scope, inner, level, alias)
        return annotations.exported(scope, module, alias.name, alias)

    def _file_name(self, scope: Scope, dotted: str, level: int) -> str:
        """As in CPython, a package comes before a file of the same name."""
        start = posixpath.join(posixpath.dirname(scope.source.name), *[".."] * (level - 1)) if level else ""
        stem = posixpath.join(start, dotted.replace(".", "/"))
        package = posixpath.normpath(posixpath.join(stem, _PACKAGE_FILE))
        return package if self._exists(package) else posixpath.normpath(f"{stem}.py")

    def _exists(self, name: str) -> bool:
        return self._folder is not None and os.path.isfile(self._folder / name)

    def _module(self, scope: Scope, dotted: str, level: int, node: Located) -> Namespace:
        if not level and (known := library(dotted)):
            return known
        name = self._file_name(scope, dotted, level)
        if name in self._reading:
            cycle = " -> ".join([*self._reading[self._reading.index(name) :], name])
            hint = "move what both files need into a third"
            raise scope.refuse(Code.IMPORT, f"the imports form a cycle: {cycle}", node, hint)
        if len(self._reading) >= MAX_NESTING:
            raise too_deep(scope.source.span(node))
        if name not in self._modules:
            data = self._neighbour(scope, name, node)
            self._modules[name] = Broken()
            self._modules[name] = Namespace(name, self.read(name, data).names)
        module = self._modules[name]
        if isinstance(module, Broken):
            raise Abandoned
        return module

    def _neighbour(self, scope: Scope, name: str, node: Located) -> bytes:
        cause = "there is no such file"
        try:
            if self._folder and (self._folder / name).is_file():
                return self._given.get(name) or read_bytes(self._folder / name)
        except OSError as error:
            cause = error.strerror or cause
        hint = "a contract imports from `proofforge`, `typing`, `enum`, `collections.abc` and its neighbours"
        raise scope.refuse(Code.IMPORT, f"cannot import `{name}`: {cause}", node, hint)


def _used_at_once(node: ast.AST) -> Iterator[str]:
    """The names that CPython would look up as it runs this, and not when a function is called."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id
    later = node.body if isinstance(node, ast.FunctionDef) else []
    for child in ast.iter_child_nodes(node):
        yield from () if child in later else _used_at_once(child)
