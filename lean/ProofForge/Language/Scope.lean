import ProofForge.Language.Syntax
import ProofForge.Semantics

/-! What is declared so far, and the function that is being lowered. -/
namespace ProofForge.Language

open Lean Elab

structure Declared where
  types : List (String × Ty) :=
    [("Bool", .bool), ("Address", .address)] ++
      [8, 16, 32, 64, 128, 256].map fun bits => (s!"u{bits}", .uint bits)
  state : List StateVariable := []
  events : List Event := []
  functions : List Function := []

structure Local where
  var : Var
  mutable : Bool := false
  /-- A parameter or a loop's index. -/
  borrowed : Bool := false

structure Body where
  names : Array String := #[]
  scope : List (String × Local) := []
  statements : Array Stmt := #[]
  result : Option Ty := none
  inLoop : Bool := false

abbrev LowerM := ReaderT Declared (StateRefT Body TermElabM)

partial def describe : Ty → String
  | .bool => "Bool"
  | .uint bits => s!"u{bits}"
  | .address => "Address"
  | .enum name _ | .struct name .. => name
  | .array element length => s!"Array {inner element} {length}"
  | .map key value => s!"Map {inner key} {inner value}"
where
  inner (type : Ty) : String :=
    if type matches .array .. | .map .. then s!"({describe type})" else describe type

def isAggregate (type : Ty) : Bool := type matches .struct .. | .array ..

def spanOf (stx : Syntax) : TermElabM Span := do
  let map ← getFileMap
  let start := map.toPosition (stx.getPos?.getD 0)
  let stop := map.toPosition (stx.getTailPos?.getD 0)
  return ⟨start.line, start.column + 1, stop.line, stop.column + 1⟩

/-- The parts of a dotted name. -/
def partsOf (name : Ident) : List String := name.getId.components.map (·.toString (escape := false))

def plainName (name : Ident) : TermElabM String :=
  match partsOf name with
  | [part] => pure part
  | _ => throwErrorAt name "this name may not hold a dot"

/-- The value of a Lean constant of type `Nat`, as the kernel sees it. -/
def constantNamed (name : Ident) : TermElabM Nat := do
  let some constant ← Term.resolveId? name | throwErrorAt name "`{name}` is not declared"
  unless ← Meta.isDefEq (← Meta.inferType constant) (mkConst ``Nat) do
    throwErrorAt name "`{name}` is no `Nat`, so a contract cannot use it as a constant"
  let some value := (← ofExceptKernelException (Kernel.whnf (← getEnv) {} constant)).rawNatLit?
    | throwErrorAt name "`{name}` does not evaluate to a number"
  return value

/-- A local that is not yet in scope. In the IR, a dot marks a name that the compiler made. -/
def fresh (type : Ty) (stem := "") : LowerM Var := do
  let names := (← get).names
  let stem := if stem.all (fun c => c.isAlphanum || c == '_') then stem else ""
  let name := if stem.isEmpty || names.contains stem then s!"{stem}.{names.size}" else stem
  modify fun body => { body with names := names.push name }
  return ⟨names.size, type⟩

def introduce (name : String) (entry : Local) : LowerM Unit :=
  modify fun body => { body with scope := (name, entry) :: body.scope }

def findLocal (name : String) : LowerM (Option Local) := return (← get).scope.lookup name

/-- Adds a statement, at the place that is being lowered. -/
def push (stmt : Stmt) : LowerM Unit := do
  let span ← spanOf (← getRef)
  modify fun body => { body with statements := body.statements.push (.located span stmt) }

/-- Runs `lower` in a scope of its own, and takes the statements that it adds. -/
def nested {α : Type} (lower : LowerM α) : LowerM (α × Stmt) := do
  let outer ← get
  set { outer with statements := #[] }
  let result ← lower
  let inner ← get
  set { outer with names := inner.names }
  return (result, inner.statements.foldr .seq .skip)

def block (lower : LowerM Unit) : LowerM Stmt := return (← nested lower).2

def fallsThrough : Stmt → Bool
  | .seq first rest => fallsThrough first && fallsThrough rest
  | .located _ body => fallsThrough body
  | .branch _ yes no => fallsThrough yes || fallsThrough no
  | .leave | .again | .ret _ | .fail _ => false
  | _ => true

def lowerLength : Term → TermElabM Nat
  | `($length:num) => pure length.getNat
  | `($length:ident) => constantNamed length
  | other => throwErrorAt other "expected a number, or the name of a constant"

partial def lowerType (stx : Term) : LowerM Ty := withRef stx do
  match stx with
  | `(($inner)) => lowerType inner
  | `($name:ident) =>
    let types := (← read).types
    let some type := types.lookup (← plainName name)
      | throwError "`{name}` is no type of this contract; these are: {", ".intercalate (types.map (·.1))}"
    return type
  | `($former:ident $first $second) =>
    match partsOf former with
    | ["Map"] => return .map (← lowerType first) (← lowerType second)
    | ["Array"] => return .array (← lowerType first) (← lowerLength second)
    | _ => throwError "expected `Map KEY VALUE` or `Array ITEM LENGTH`"
  | _ => throwError "this is no contract type"

end ProofForge.Language
