"""Prints the syntax tree as Move source, and notes which line each statement begins on."""

from typing import Final, assert_never

from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.contract.diagnostics import Span

WIDTH: Final = 100
INDENT: Final = "    "

_LEVELS: Final = (("||",), ("&&",), ("==", "!=", "<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
_PRECEDENCE: Final = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols}
"""Bit operators are left out: nobody remembers their rank, so they always get parentheses."""
_COMPARISON: Final = _PRECEDENCE["=="]


class Printer:
    """`edition_2024` is Sui's Move, which wants `public struct` and `let mut`."""

    def __init__(self, edition_2024: bool) -> None:
        self._edition_2024 = edition_2024
        self.lines: list[str] = []
        self.places: list[tuple[int, Span]] = []
        """Indexes into `lines`, each with the source that it came from."""

    def constant(self, constant: s.Constant) -> None:
        self._preamble(constant.doc, "")
        self._line(1, f"const {constant.name}: {constant.type} = {constant.value};")

    def struct(self, struct: s.Struct) -> None:
        self._preamble(struct.doc, struct.attribute)
        public = "public " if self._edition_2024 else ""
        self._line(1, f"{public}struct {struct.name} has {struct.abilities} {{")
        for field in struct.fields:
            self._line(2, f"{field.name}: {field.type},")
        self._line(1, "}")

    def function(self, function: s.Function) -> None:
        self._preamble(function.doc, function.attribute)
        opening = f"{function.modifier} fun {function.name}{function.generics}(".lstrip()
        closing = ")" + (f": {_tuple(function.results)}" if function.results else "")
        closing += f" acquires {function.acquires} {{" if function.acquires else " {"
        self._list(1, opening, [f"{self._binding(p)}: {p.type}" for p in function.params], closing)
        self._block(function.body, 2, tail=True)
        self._line(1, "}")

    def _preamble(self, doc: str, attribute: str) -> None:
        # Aptos's compiler warns of a doc comment that stands before an attribute.
        if attribute:
            self._line(1, f"#[{attribute}]")
        if doc:
            self._line(1, f"/// {doc}")

    def _block(self, block: s.Block, depth: int, tail: bool = False) -> None:
        """In `tail` position a block's last value is the function's result."""
        for at, statement in enumerate(block, 1):
            if statement.span and statement.span.line:
                self.places.append((len(self.lines), statement.span))
            self._statement(statement, depth, tail and at == len(block))

    def _statement(self, statement: s.Stmt, depth: int, tail: bool) -> None:
        operands = statement.operands
        match statement:
            case s.Let(declared):
                pattern = _tuple([self._binding(local) for local in declared])
                is_open = not operands or (isinstance(operands[0], s.Literal) and operands[0].text.isdigit())
                if is_open or statement.typed:
                    pattern += f": {declared[0].type}"
                if operands:
                    self._valued(depth, f"let {pattern} = ", operands[0], ";")
                else:
                    self._line(depth, f"let {pattern};")
            case s.Assign(targets):
                self._valued(depth, f"{_tuple(targets)} = ", operands[0], ";")
            case s.Store():
                self._valued(depth, f"{expression(operands[0])} = ", operands[1], ";")
            case s.Do():
                self._valued(depth, "", operands[0], ";")
            case s.Abort() if operands:
                self._list(depth, "assert!(", [expression(operands[0]), statement.constant], ");")
            case s.Abort():
                self._line(depth, f"abort {statement.constant}")
            case s.Jump(keyword):
                words = [] if tail else [keyword]
                if len(operands) == 1:
                    self._valued(depth, "" if tail else "return ", operands[0], "")
                elif words := words + ([_tuple([expression(o) for o in operands])] if operands else []):
                    self._line(depth, " ".join(words))
            case s.If():
                self._branches(statement, depth, tail)
            case s.While():
                self._line(depth, f"while ({expression(operands[0])}) {{")
                self._block(statement.blocks[0], depth + 1)
                self._line(depth, "};")
            case _:
                assert_never(statement)

    def _branches(self, statement: s.Stmt, depth: int, tail: bool) -> None:
        rest: s.Block = (statement,)
        opening = "if"
        while len(rest) == 1 and isinstance(rest[0], s.If):
            self._line(depth, f"{opening} ({expression(rest[0].operands[0])}) {{")
            self._block(rest[0].blocks[0], depth + 1, tail)
            rest, opening = rest[0].blocks[1], "} else if"
        if rest:
            self._line(depth, "} else {")
            self._block(rest, depth + 1, tail)
        self._line(depth, "}" if tail else "};")

    def _binding(self, local: s.Local) -> str:
        return f"mut {local.name}" if local.mutable and self._edition_2024 else local.name

    def _valued(self, depth: int, before: str, value: s.Expr, after: str) -> None:
        """One line if it fits, or else its lists with an item to a line."""
        text = before + expression(value) + after
        if _fits(depth, text):
            self._line(depth, text)
        elif isinstance(value, s.Prefix) and isinstance(value.operands[0], s.Apply):
            self._valued(depth, before + value.symbol, value.operands[0], after)
        elif isinstance(value, s.Apply) and len(value.operands) == 1:
            self._valued(depth, f"{before}{value.function}(", value.operands[0], f"){after}")
        elif isinstance(value, s.Apply | s.Pack | s.Vector) and value.operands:
            opening, items, closing = _parts(value)
            self._line(depth, before + opening.rstrip())
            for item, operand in zip(items, value.operands, strict=True):
                self._valued(depth + 1, item.removesuffix(expression(operand)), operand, ",")
            self._line(depth, closing.lstrip() + after)
        elif before.endswith("= "):
            self._line(depth, before.rstrip())
            self._line(depth + 1, expression(value) + after)
        else:
            self._line(depth, text)

    def _list(self, depth: int, opening: str, items: list[str], closing: str) -> None:
        if _fits(depth, text := opening + ", ".join(items) + closing):
            self._line(depth, text)
            return
        self._line(depth, opening.rstrip())
        for item in items:
            self._line(depth + 1, f"{item},")
        self._line(depth, closing.lstrip())

    def _line(self, depth: int, text: str) -> None:
        self.lines.append(INDENT * depth + text)


def expression(node: s.Expr) -> str:
    match node:
        case s.Name(text) | s.Literal(text):
            return text
        case s.Prefix(symbol):
            return symbol + _tight(node.operands[0])
        case s.Infix(symbol):
            left, right = node.operands
            return f"{_side(left, symbol, True)} {symbol} {_side(right, symbol, False)}"
        case s.Cast(type_):
            return f"({_tight(node.operands[0])} as {type_})"
        case s.Select(field):
            (whole,) = node.operands
            bare = isinstance(whole, s.Name | s.Select | s.Apply)
            return f"{expression(whole)}.{field}" if bare else f"({expression(whole)}).{field}"
        case s.Apply() | s.Pack() | s.Vector():
            opening, items, closing = _parts(node)
            return opening + ", ".join(items) + closing
        case s.Choice():
            condition, then, otherwise = node.operands
            return f"if ({expression(condition)}) {_tight(then)} else {_tight(otherwise)}"
        case _:
            assert_never(node)


def _parts(node: s.Apply | s.Pack | s.Vector) -> tuple[str, list[str], str]:
    items = [expression(operand) for operand in node.operands]
    if isinstance(node, s.Pack):
        pairs = zip(node.fields, items, strict=True)
        return (
            f"{node.struct} {{ ",
            [item if item == name else f"{name}: {item}" for name, item in pairs],
            " }",
        )
    if isinstance(node, s.Vector):
        return f"vector<{node.element}>[", items, "]"
    return f"{node.function}(", items, ")"


def _tight(node: s.Expr) -> str:
    return f"({expression(node)})" if isinstance(node, s.Infix | s.Choice) else expression(node)


def _side(node: s.Expr, outer: str, left: bool) -> str:
    if isinstance(node, s.Infix) and node.symbol in _PRECEDENCE and outer in _PRECEDENCE:
        inner_level, outer_level = _PRECEDENCE[node.symbol], _PRECEDENCE[outer]
        if inner_level > outer_level or (left and inner_level == outer_level != _COMPARISON):
            return expression(node)
    return _tight(node)


def _tuple(items: list[str] | tuple[str, ...]) -> str:
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def _fits(depth: int, text: str) -> bool:
    return len(INDENT) * depth + len(text) <= WIDTH
