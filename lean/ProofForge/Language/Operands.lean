import ProofForge.Allocator.Ownership
import ProofForge.Language.Scope

/-! An expression that has been lowered, and is yet to be given a type or a variable. -/
namespace ProofForge.Language

open Lean

inductive Operand where
  /-- An untyped constant, which takes the type that its context expects. -/
  | literal (value : Nat)
  | computed (value : ProofForge.Expr) (type : Ty)
  | called (helper : Function) (args : List Atom) (type : Ty)
  deriving Inhabited

def u64 : Ty := .uint 64

def Operand.ofAtom (atom : Atom) : Operand := .computed (.atom atom) atom.type

def Operand.type? : Operand → Option Ty
  | .literal _ => none
  | .computed _ type | .called _ _ type => type

/-- With nothing to go by, a literal is a `u64`. -/
def Operand.typeOr (operand : Operand) (expected : Option Ty) : Ty := (operand.type? <|> expected).getD u64

def Operand.assignTo (operand : Operand) (target : Var) : LowerM Unit := do
  match operand with
  | .literal value => push (.assign target (.atom (.const value target.type)))
  | .computed value _ => push (.assign target value)
  | .called helper args _ => push (.call target helper.name helper.params helper.body args)

def Operand.expect (operand : Operand) (type : Ty) : LowerM Unit := do
  match operand, type with
  | .literal value, .uint bits => unless value < 2 ^ bits do throwError "{value} does not fit u{bits}"
  | .literal _, _ => throwError "expected {describe type}, found a number"
  | .computed _ found, _ | .called _ _ found, _ =>
    unless found == type do throwError "expected {describe type}, found {describe found}"

def Operand.toAtom (operand : Operand) (type : Ty) : LowerM Atom := do
  operand.expect type
  match operand with
  | .literal value => return .const value type
  | .computed (.atom atom) _ => return atom
  | _ =>
    let temporary ← fresh type
    operand.assignTo temporary
    return .var temporary

/-- Evaluates the operand now, so that what is lowered next runs after it. -/
def Operand.settle (operand : Operand) : LowerM Operand := do
  let some type := operand.type? | return operand
  return .ofAtom (← operand.toAtom type)

/-- The IR builds an aggregate in place, so one that is made from its old self goes through a copy. -/
def Operand.replace (operand : Operand) (target : Var) : LowerM Unit := do
  operand.expect target.type
  let uses := match operand with
    | .literal _ => []
    | .computed value _ => value.uses
    | .called _ args _ => args.flatMap Atom.uses
  if isAggregate target.type && uses.contains target.id then
    let copy ← fresh target.type
    operand.assignTo copy
    (Operand.ofAtom (.var copy)).assignTo target
  else
    operand.assignTo target

def expectInteger (type : Ty) : LowerM Unit :=
  unless type matches .uint _ do throwError "expected an integer, found {describe type}"

/-- An index, a shift count or an exponent. -/
def Operand.toCount (operand : Operand) : LowerM Atom := do
  let type := operand.typeOr none
  expectInteger type
  if type.bits > 64 then throwError "expected at most a u64, found {describe type}; convert it with `u64`"
  let atom ← operand.toAtom type
  if type == u64 then return atom
  (Operand.computed (.convert atom u64) u64).toAtom u64

def zeroOf (type : Ty) : LowerM Operand := do
  if type matches .map .. then throwError "a map is no value"
  return if isAggregate type then .computed (.zero type) type else .ofAtom (.const 0 type)

/-- `left` is already settled. -/
def arithmetic (op : BinaryOp) (left right : Operand) (expected : Option Ty) : LowerM Operand := do
  let wraps := op matches .wrapping_add | .wrapping_sub | .wrapping_mul
  if let (.literal a, .literal b, false) := (left, right, wraps) then
    match op.apply 4096 a b with
    | .ok value => return .literal value.toNat
    | .failed name => throwError "this constant fails with {name}"
  let counts := op matches .pow | .shl | .shr
  let type := left.typeOr (if counts then expected else right.type? <|> expected)
  expectInteger type
  let a ← left.toAtom type
  return .computed (.binary op a (← if counts then right.toCount else right.toAtom type)) type

/-- `left` is already settled. -/
def comparison (op : CompareOp) (left right : Operand) : LowerM Operand := do
  let type := left.typeOr right.type?
  if isAggregate type then throwError "structures and arrays cannot be compared; compare their parts"
  unless op matches .eq | .ne do expectInteger type
  return .computed (.compare op (← left.toAtom type) (← right.toAtom type)) .bool

/-- A local, a state variable, or a part of either. -/
structure Path where
  place : Place
  type : Ty

instance : Inhabited Path := ⟨⟨.inLocal default [], .bool⟩⟩

def Path.descend (path : Path) (step : Step) (type : Ty) : Path :=
  match path.place with
  | .inLocal root steps => ⟨.inLocal root (steps ++ [step]), type⟩
  | .inState slot steps => ⟨.inState slot (steps ++ [step]), type⟩

def Path.field (path : Path) (name : String) : LowerM Path := do
  if let .struct _ names types := path.type then
    if let some position := names.idxOf? name then
      return path.descend (.field position) types[position]!
  throwError "{describe path.type} has no field `{name}`"

def Path.item (path : Path) (key : Operand) : LowerM Path := do
  match path.type, path.place with
  | .array element length, _ => return path.descend (.index (← key.toCount) length) element
  | .map keys value, .inState slot [] =>
    return ⟨.inState { slot with keys := slot.keys ++ [← key.toAtom keys] } [], value⟩
  | type, _ => throwError "{describe type} has no items"

def Path.read (path : Path) : LowerM Operand := do
  if path.type matches .map .. then throwError "a map is no value; name one of its entries"
  if let .inLocal root [] := path.place then return .ofAtom (.var root)
  return .computed (.load path.place) path.type

def Path.entry (path : Path) : LowerM Slot := do
  if let .inState slot [] := path.place then
    unless slot.keys.isEmpty || path.type matches .map .. do return slot
  throwError "expected an entry of an innermost map"

end ProofForge.Language
