"""Turns one function of the IR into finished Move functions."""

from dataclasses import replace
from typing import Final

from proofforge.compiler.backends.move.codegen import boundary, scopes, trees
from proofforge.compiler.backends.move.codegen import values as v
from proofforge.compiler.backends.move.codegen.dialect import INITIALIZED, Dialect, Door, state_type
from proofforge.compiler.backends.move.codegen.entries import HeldEntries
from proofforge.compiler.backends.move.codegen.statements import BodyLowering, handed_on
from proofforge.compiler.backends.move.planning import limits
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.planning.names import Namespace, lower_name
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.contract import failures as f
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function, FunctionKind

_OUR_LOCALS: Final = (p.STATE, p.CALLER, p.CLOCK, boundary.INPUT, p.SENDER, p.PACKAGE_SIGNER, p.CONTEXT)
_MODIFIERS: Final = {Door.TRANSACTION: "entry", Door.PACKAGE: "public", Door.VIEW: "public"}


def entrypoint_plan(plan: p.Plan, function: Function) -> p.FunctionPlan:
    """The function's plan, with what the checks on initialisation need."""
    own = plan.functions[function.name]
    if function.role is FunctionKind.INIT:
        return replace(own, needs=own.needs | {p.STATE, p.CALLER}, writes=True)
    return replace(own, needs=own.needs | {p.STATE}) if plan.has_initializer else own


def lower_function(
    plan: p.Plan, dialect: Dialect, function: Function, added_now: tuple[s.Pack, ...]
) -> tuple[s.Function, ...]:
    """The last holds the body. An entry has one before it for transactions, and one for other packages.

    `added_now` are the structs that a migration creates.
    """
    variables = walk.locals_of(function)
    # Aptos lets a local hide a function of the same name.
    called = (
        plan.functions[c.function].name for c in walk.statements(function.body) if isinstance(c, n.Call)
    )
    inner = [entry.inner] if (entry := plan.entries.get(function.name)) else []
    support = (*plan.zeros.values(), *plan.readers.values(), *plan.checkers.values())
    ours = (*_OUR_LOCALS, *(added.local for added in plan.added), *[p.PAYER] * bool(function.paid))
    namespace = Namespace((*ours, *called, *inner, *support))
    names = namespace.claim_all((var.name for var in variables if "." not in var.name), lower_name)
    # Until they are known to stay, the compiler's own locals keep names that Move would not take.
    made = {var.name: var.name for var in variables if "." in var.name}
    made |= dict.fromkeys(_copies_of_caller(function), p.CALLER)
    temporaries = {name for name in made.values() if name != p.CALLER}
    source = function.body + (n.Return(),) * walk.falls_through(function.body)
    lowering = BodyLowering(plan, dialect, names | made, function)
    held = HeldEntries(lowering.value_types)
    body = trees.rebuild(held.block(lowering.block(source)), temporaries)
    made |= {name: name for name in held.references}
    kept = [param.name for param in function.params if param.name in made]
    kept += (name for each in s.statements(body) if isinstance(each, s.Assign) for name in each.targets)
    final = _name_made_locals([name for name in dict.fromkeys(kept) if name in made], namespace)
    body = scopes.renamed(body, final)
    names |= final

    doors: list[s.Function] = []
    if function.role is FunctionKind.HELPER:
        own = plan.functions[function.name]
        params = tuple(s.Local(names[param.name], plan.type_of(param.type)) for param in function.params)
        params += tuple(s.Local(need, _ambient_types(plan, own)[need]) for need in handed_on(plan, own))
        results = tuple(map(plan.type_of, function.results))
        lowered = s.Function(own.name, params, results, body, generics=dialect.generics(plan, own.assets))
    else:
        own = entrypoint_plan(plan, function)
        *doors, lowered = _entrypoint(plan, dialect, function, body, names, namespace)
        if function.role is FunctionKind.MIGRATE:
            lowered = dialect.migration(plan, lowered, added_now)
    types = {names[var.name]: plan.type_of(var.type) for var in variables if var.name in names}
    types |= {names[name]: type_ for name, type_ in held.references.items()}
    types |= _ambient_types(plan, own)
    declared = scopes.declare(lowered, types)
    if limits.count_locals(declared) > limits.MAX_LOCALS:
        declared = scopes.declare(scopes.share_slots(lowered, types), types)
    return (*(scopes.declare(door, types) for door in doors), dialect.finish(declared))


def _copies_of_caller(function: Function) -> set[str]:
    """The compiler's locals that never hold anything but the caller, who has a local already."""
    copies, others = set[str](), {param.name for param in function.params}
    for statement in walk.statements(function.body):
        is_copy = isinstance(statement, n.Assign) and statement.value == n.Env(n.EnvKey.CALLER)
        (copies if is_copy else others).update(var.name for var in walk.targets(statement))
    return {name for name in copies - others if "." in name}


def _name_made_locals(made: list[str], namespace: Namespace) -> dict[str, str]:
    """`amount.7` is named after `amount`, and the temporaries `t1`, `t2` and so on."""
    numbers = iter(range(1, len(made) + 1))
    stems = {name: name.partition(".")[0] for name in made}
    return {name: namespace.claim(lower_name(stem or f"t{next(numbers)}")) for name, stem in stems.items()}


def _ambient_types(plan: p.Plan, function: p.FunctionPlan) -> dict[str, str]:
    return {
        **{added.local: state_type(function.writes, added.name) for added in plan.added},
        p.STATE: state_type(function.writes),
        p.CALLER: "address",
        p.CLOCK: "&Clock",
        p.CONTEXT: "&mut TxContext",
        boundary.INPUT: "vector<u8>",
        **({p.PAYER: "&signer"} if p.PAYER in function.needs else {}),
    }


def _entrypoint(
    plan: p.Plan,
    dialect: Dialect,
    function: Function,
    body: s.Block,
    names: dict[str, str],
    namespace: Namespace,
) -> tuple[s.Function, ...]:
    own = entrypoint_plan(plan, function)
    paid = {each.param: plan.assets[each.asset] for each in function.paid}
    admitted = [
        dialect.admit_payment(names[param.name], paid[param.name], namespace)
        if param.name in paid
        else boundary.admit(plan, names[param.name], param.type, namespace)
        for param in function.params
    ]
    params = tuple(param for param, _ in admitted)
    checks = (statement for _, block in admitted for statement in block)
    body = (*dialect.find_state(plan, own), *_initialisation_checks(plan, dialect, function), *checks, *body)
    results = tuple(map(plan.type_of, function.results))

    def through(door: Door, name: str, results: tuple[str, ...], body: s.Block) -> s.Function:
        doorway = dialect.doorway(plan, own, door)
        known = {p.CALLER: doorway.caller, p.PAYER: doorway.payer}
        needed = [need for need in known if need in own.needs]
        body = (*(s.Assign((need,), operands=(value,)) for need in needed if (value := known[need])), *body)
        handed = (s.Local(need, _ambient_types(plan, own)[need]) for need in needed if door is Door.INNER)
        return s.Function(
            name,
            (*doorway.before, *params, *doorway.after, *handed),
            results,
            body,
            modifier=_MODIFIERS.get(door, ""),
            attribute=doorway.attribute,
            acquires=", ".join(dialect.acquired(plan, own)),
            generics=dialect.generics(plan, own.assets if door in (Door.INNER, Door.VIEW) else plan.assets),
        )

    if function.role is FunctionKind.VIEW:
        return (through(Door.VIEW, own.name, results or ("bool",), body),)
    if function.role is FunctionKind.INIT:
        return (through(Door.TRANSACTION, own.name, (), body),)
    if function.role is FunctionKind.MIGRATE:
        return (through(Door.MIGRATION, own.name, (), body),)
    entry = plan.entries[function.name]
    inner = through(Door.INNER, entry.inner, results, body)
    run = s.apply(inner.name + inner.generics, *(s.Name(param.name) for param in inner.params))
    sent: s.Stmt = s.Do(operands=(run,))
    called = sent
    if results:
        # A transaction has no result.
        returned = s.Pack(f"{p.RETURNED_EVENT}<{results[0]}>", ("value",), operands=(run,))
        sent, called = s.Do(operands=(s.apply("event::emit", returned),)), s.Jump("return", operands=(run,))
    return (
        through(Door.TRANSACTION, own.name, (), (sent,)),
        through(Door.PACKAGE, entry.public, results, (called,)),
        inner,
    )


def _initialisation_checks(plan: p.Plan, dialect: Dialect, function: Function) -> s.Block:
    if function.role is FunctionKind.INIT:
        current: s.Block = ()
        if plan.upgrade and dialect.keeps_version_apart:
            # An older version's state lacks what this one adds, until it is migrated.
            tag = v.number(plan.upgrade.tag)
            current = (v.check(plan, s.infix(dialect.version(plan), "==", tag), f.WRONG_CODE_VERSION),)
        return (
            v.check(plan, s.negate(dialect.is_initialized(plan)), f.ALREADY_INITIALIZED),
            *current,
            v.check(plan, dialect.is_publisher(plan), f.NOT_DEPLOYER),
            s.Store(operands=(INITIALIZED, s.Literal("true"))),
        )
    return (v.check(plan, dialect.is_initialized(plan), f.NOT_INITIALIZED),) if plan.has_initializer else ()
