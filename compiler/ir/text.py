"""Prints the IR as text. `unchecked` marks an operation whose check a pass has proved needless."""

import json
from collections.abc import Iterable, Iterator
from typing import assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract import values
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Asset, Function, Module


def print_module(module: Module) -> str:
    lines = [f"module {module.name}" + (' release="reuse"' if module.demands_reuse else "")]
    lines[0] += " upgradeable" * module.upgradeable
    for type_ in walk.named_types(module):
        if isinstance(type_, t.EnumType):
            lines.append(f"enum {type_.name}({_join(type_.members)})")
        else:
            lines.append(f"struct {type_.name}({_join(f'{f.name}: {f.type}' for f in type_.fields)})")
    lines += [f"state {variable.name}: {variable.type}" for variable in module.state]
    lines += map(_asset, module.assets)
    for event in module.events:
        fields = (f"{'indexed ' * field.indexed}{field.name}: {field.type}" for field in event.fields)
        lines.append(f"event {event.name}({_join(fields)})")
    return "\n\n".join(["\n".join(lines), *map(print_function, module.functions)]) + "\n"


def _asset(asset: Asset) -> str:
    if (own := asset.issued) is None:
        return f"asset {asset.name} = %{asset.bound_by}"
    names = _join(map(_quoted, (own.name, own.symbol)))
    return f"asset {asset.name} = issued({names}, {own.decimals}, {own.max_supply})"


def print_function(function: Function) -> str:
    renamed = function.public_name not in (None, function.name)
    head = f"{'payable ' * function.payable}{function.role} {function.name}({_declared(function.params)})"
    head += f" -> {_join(map(str, function.results))}" if function.results else ""
    head += f" as {function.public_name}" if renamed else ""
    head += "" if function.confirm else " unconfirmed"
    head += "".join(f" paid %{each.param} in {each.asset}" for each in function.paid)
    return "\n".join([f"{head}:", *_block(function.body, "  ")])


def _block(block: n.Block, indent: str) -> Iterator[str]:
    if not block:
        yield f"{indent}pass"
    for statement in block:
        targets = () if isinstance(statement, n.Loop) else walk.targets(statement)
        yield indent + (f"{_declared(targets)} = " if targets else "") + _statement(statement)
        if isinstance(statement, n.Loop):
            yield from _block(statement.body, indent + "  ")
        elif isinstance(statement, n.If):
            yield from _block(statement.then, indent + "  ")
            if statement.otherwise:
                yield f"{indent}else:"
                yield from _block(statement.otherwise, indent + "  ")


def _statement(statement: n.Stmt) -> str:
    match statement:
        case n.Assign(_, value):
            return _mark(value) + _expression(value)
        case n.Store(place, value):
            return f"store {_place(place)}, {_atom(value)}"
        case n.Push(place, value):
            return f"push {_place(place)}, {_atom(value)}"
        case n.Take(_, place):
            return f"take {_place(place)}"
        case n.MoveAsset(op, asset, to, amount):
            return f"{_mark(statement)}{op} {asset}, {_atoms((to, amount))}"
        case n.Delete(place):
            return f"delete {_place(place)}"
        case n.Call(_, function, args):
            return f"call {function}({_atoms(args)})"
        case n.If(condition):
            return f"if {_atom(condition)}:"
        case n.Loop(index, count, limit):
            return f"{_mark(statement)}loop {_atom(index)} below {_atom(count)} limit {limit}:"
        case n.Assert(condition, failure):
            return f"assert {_atom(condition)}, {_quoted(failure)}"
        case n.Fail(failure):
            return f"fail {_quoted(failure)}"
        case n.Emit(event, args):
            return f"emit {event}({_atoms(args)})"
        case n.Invoke(_, address, method, args, view):
            return f"invoke {'view ' * view}{_atom(address)} {method}({_atoms(args)})"
        case n.CapabilityCall(_, capability, operation, args, metadata, view):
            notes = "".join(f" {key}={_quoted(value)}" for key, value in metadata)
            return f"{'view ' * view}{capability} {operation}({_atoms(args)}){notes}"
        case n.CallClosure(_, closure, args):
            return f"call {_atom(closure)}({_atoms(args)})"
        case n.Break() | n.Continue() | n.Return() | n.Release() | n.Send() | n.Append() | n.Pop():
            verb = type(statement).__name__.lower()
            return f"{_mark(statement)}{verb} {_atoms(walk.operands(statement))}".rstrip()
        case _:
            assert_never(statement)


def _expression(expression: n.Expr) -> str:
    match expression:
        case n.Var() | n.Const():
            return _atom(expression)
        case n.Load(place):
            return f"load {_place(place)}"
        case n.Contains(place):
            return f"contains {_place(place)}"
        case n.ToBytes() | n.FromBytes():
            verb = (
                type(expression).__name__.lower()
                + " little" * expression.little
                + " signed" * expression.signed
            )
        case n.Join() | n.ToHash() | n.AddressId() | n.RecoverSigner() | n.NativeRecover():
            verb = type(expression).__name__.lower()
        case n.Binary(op) | n.Compare(op) | n.Unary(op):
            verb = str(op)
        case n.MulDiv():
            verb = "mul_div_up" if expression.round_up else "mul_div"
        case n.HashOf(name) | n.Env(name):
            verb = str(name)
        case n.MakeClosure(function):
            verb = f"closure {function}"
        case n.Not() | n.Convert() | n.Zero() | n.Build() | n.Length() | n.ByteAt() | n.Slice() | n.ToInt():
            verb = type(expression).__name__.lower()
        case _:
            assert_never(expression)
    return f"{verb} {_atoms(walk.operands(expression))}".rstrip()


def _place(place: n.Place) -> str:
    text = _atom(place.root) if isinstance(place.root, n.Var) else f"@{place.root.name}"
    for step in place.path:
        if isinstance(step, n.Field):
            text += f"->{step.name}"
        else:
            text += f"[{_mark(step)}{_atom(step.index if isinstance(step, n.Index) else step.key)}]"
    return text


def _atom(atom: n.Atom) -> str:
    if isinstance(atom, n.Var):
        return f"%{atom.name}"
    if isinstance(atom.type, t.IntType | t.SignedType):
        return f"{atom.value!r}{atom.type}"
    written = json.dumps(values.to_json(atom.type, atom.value), ensure_ascii=False)
    return written if atom.type == t.BOOL else f"{atom.type}({written})"


def _mark(node: object) -> str:
    return "" if getattr(node, "checked", True) else "unchecked "


def _atoms(atoms: Iterable[n.Atom]) -> str:
    return _join(map(_atom, atoms))


def _declared(variables: Iterable[n.Var]) -> str:
    return _join(f"{_atom(var)}: {var.type}" for var in variables)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _join(parts: Iterable[str]) -> str:
    return ", ".join(parts)
