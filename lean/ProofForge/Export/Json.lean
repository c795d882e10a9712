import Lean.Data.Json
import ProofForge.Ir

/-!
Writes the IR in the JSON form of `compiler/ir/json_form.py`.

The Lean IR repeats some facts that the JSON form derives: an index holds its array's length, and a call
its helper's body. The semantics goes by the copy, so a copy that disagrees is refused.
-/
namespace ProofForge.Export

open Lean

structure Scope where
  file : String
  subject : Contract
  function : Function := default

abbrev WriteM := ReaderT Scope (Except String)

def record (kind : String) (fields : List (String × Json) := []) : Json := .mkObj (("kind", kind) :: fields)

def spanJson (file : String) (span : Span) : Json :=
  record "Span" [("file", file), ("line", span.line), ("column", span.column), ("endLine", span.endLine),
    ("endColumn", span.endColumn)]

def located (kind : String) (span : Span) (fields : List (String × Json) := []) : WriteM Json :=
  return record kind (("span", spanJson (← read).file span) :: fields)

/-- A constructor's own name, which is also the JSON form's. -/
def tag {α : Type} [Repr α] (value : α) : Json := ((reprStr value).splitOn ".").getLast!

partial def typeJson : Ty → Json
  | .bool => record "bool"
  | .uint bits => record "uint" [("bits", bits)]
  | .address => record "address"
  | .enum name members => record "enum" [("name", name), ("members", toJson members)]
  | .struct name names types =>
    let fields := (names.zip types).map fun (name, type) =>
      record "Member" [("name", name), ("type", typeJson type)]
    record "struct" [("name", name), ("fields", toJson fields)]
  | .array element length => record "array" [("element", typeJson element), ("length", length)]
  | .map key value => record "map" [("key", typeJson key), ("value", typeJson value)]

def varJson (var : Var) : WriteM Json := do
  let some name := (← read).function.locals[var.id]? | throw s!"local {var.id} has no name"
  return record "Var" [("name", name), ("type", typeJson var.type)]

def atomJson : Atom → WriteM Json
  | .var var => varJson var
  | .const value type => do
    let written : Json ← match type, value with
      | .uint _, _ => pure (toString value)
      | .bool, 0 | .bool, 1 => pure (value == 1)
      | .address, 0 => pure ""
      | .enum _ members, _ => members[value]?.elim (throw "a constant is no member of its enum") (pure ·)
      | _, _ => throw "a constant does not fit its type"
    return record "Const" [("value", written), ("type", typeJson type)]

def atomsJson (atoms : List Atom) : WriteM Json := toJson <$> atoms.mapM atomJson

def pathJson : Ty → List Atom → List Step → WriteM (List Json)
  | _, [], [] => pure []
  | .map _ value, key :: keys, steps =>
    return record "Key" [("key", ← atomJson key)] :: (← pathJson value keys steps)
  | .struct _ names types, [], .field position :: steps => do
    let some (name, type) := (names.zip types)[position]? | throw "a structure has no such field"
    return record "Field" [("name", name)] :: (← pathJson type [] steps)
  | .array element length, [], .index index bound :: steps => do
    unless bound == length do throw "an index is checked against another length than its array's"
    return record "Index" [("index", ← atomJson index)] :: (← pathJson element [] steps)
  | _, _, _ => throw "a path does not fit its type"
termination_by _ keys steps => keys.length + steps.length

def placeJson : Place → WriteM Json
  | .inLocal root path =>
    return record "Place" [("root", ← varJson root), ("path", toJson (← pathJson root.type [] path))]
  | .inState slot path => do
    let some found := (← read).subject.state.find? (·.name == slot.name)
      | throw s!"no state variable is named `{slot.name}`"
    let root := record "State" [("name", slot.name), ("type", typeJson found.type)]
    return record "Place" [("root", root), ("path", toJson (← pathJson found.type slot.keys path))]

def exprJson (span : Span) : ProofForge.Expr → WriteM Json
  | .atom atom => atomJson atom
  | .binary op a b => do
    located "Binary" span [("op", tag op), ("left", ← atomJson a), ("right", ← atomJson b)]
  | .compare op a b => do
    located "Compare" span [("op", tag op), ("left", ← atomJson a), ("right", ← atomJson b)]
  | .not a => do located "Not" span [("operand", ← atomJson a)]
  | .convert a type => do located "Convert" span [("operand", ← atomJson a), ("type", typeJson type)]
  | .mulDiv a b divisor up => do
    located "MulDiv" span [("a", ← atomJson a), ("b", ← atomJson b), ("divisor", ← atomJson divisor),
      ("roundUp", up)]
  | .load place => do located "Load" span [("place", ← placeJson place)]
  | .contains slot => do located "Contains" span [("place", ← placeJson (.inState slot []))]
  | .zero type => located "Zero" span [("type", typeJson type)]
  | .build type items => do located "Build" span [("type", typeJson type), ("items", ← atomsJson items)]
  | .env key => located "Env" span [("key", tag key)]

def blockJson (span : Span) (stmt : Stmt) : WriteM (List Json) := do
  let one (kind : String) (fields : List (String × Json) := []) := return [← located kind span fields]
  match stmt with
  | .skip => pure []
  | .seq first rest => return (← blockJson span first) ++ (← blockJson span rest)
  | .located span body => blockJson span body
  | .assign target value => one "Assign" [("target", ← varJson target), ("value", ← exprJson span value)]
  | .store place value => one "Store" [("place", ← placeJson place), ("value", ← atomJson value)]
  | .delete slot => one "Delete" [("place", ← placeJson (.inState slot []))]
  | .branch test yes no =>
    one "If" [("condition", ← atomJson test), ("then", toJson (← blockJson span yes)),
      ("otherwise", toJson (← blockJson span no))]
  | .loop index count limit body =>
    one "Loop" [("index", ← varJson index), ("count", ← atomJson count), ("limit", limit),
      ("body", toJson (← blockJson span body))]
  | .leave => one "Break"
  | .again => one "Continue"
  | .ret value => one "Return" [("values", ← atomsJson value.toList)]
  | .assert test failure => one "Assert" [("condition", ← atomJson test), ("failure", failure)]
  | .fail failure => one "Fail" [("failure", failure)]
  | .emit event args => one "Emit" [("event", event), ("args", ← atomsJson args)]
  | .release var => one "Release" [("var", ← varJson var)]
  | .call target helper params body args =>
    unless (← read).subject.functions.any fun f => f.name == helper && f.params == params && f.body == body do
      throw s!"a call holds another body than that of `{helper}`"
    one "Call" [("targets", toJson (← target.toList.mapM varJson)), ("function", helper),
      ("args", ← atomsJson args)]

def functionJson (function : Function) : WriteM Json := withReader ({ · with function }) do
  unless function.locals.eraseDups == function.locals do
    throw s!"two locals of `{function.name}` share a name"
  located "Function" function.span [
    ("name", function.name),
    ("role", tag function.role),
    ("params", toJson (← function.params.mapM varJson)),
    ("results", toJson (function.result.toList.map typeJson)),
    ("body", toJson (← blockJson function.span function.body)),
    ("publicName", if function.role matches .entry | .view then function.name else .null)]

def eventJson (event : Event) : WriteM Json :=
  let fields := event.fields.map fun field =>
    record "EventField" [("name", field.name), ("type", typeJson field.type), ("indexed", field.indexed)]
  located "Event" event.span [("name", event.name), ("fields", toJson fields)]

def moduleJson (file : String) (subject : Contract) (claims : List Json) : Except String Json :=
  ReaderT.run (r := { file, subject }) (ρ := Scope) do
    let state ← subject.state.mapM fun each =>
      located "StateVariable" each.span [("name", each.name), ("type", typeJson each.type)]
    let module ← located "Module" subject.span [
      ("name", subject.name),
      ("state", toJson state),
      ("events", toJson (← subject.events.mapM eventJson)),
      ("functions", toJson (← subject.functions.mapM functionJson)),
      ("claims", toJson claims)]
    return .mkObj [("schemaVersion", (1 : Nat)), ("module", module)]

end ProofForge.Export
