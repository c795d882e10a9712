import ProofForge.Language.Quote
import ProofForge.Language.Scope
import ProofForge.Proof.Execution

/-! What a contract defines for its theorems: calls, and readers of state, fields and locals. -/
namespace ProofForge.Language

open Lean Elab Command

/-- In a theorem, an integer, an address or an enum is a `Nat`, and a structure or an array a `Value`. -/
def leanType (type : Ty) : CommandElabM Term :=
  if type == .bool then `(Bool) else if isAggregate type then `(Value) else `(Nat)

def fromValue (type : Ty) (value : Term) : CommandElabM Term :=
  if type == .bool then `(Value.toBool $value) else if isAggregate type then pure value
  else `(Value.toNat $value)

def toValue (type : Ty) (value : Term) : CommandElabM Term :=
  if type == .bool then `(Value.ofBool $value) else if isAggregate type then pure value
  else `(Value.num $value)

def define (name : Name) (value : Term) : CommandElabM Unit := do
  elabCommand (← `(@[execution] def $(mkIdent (`_root_ ++ name)) := $value))

def defineData (name type : Name) (value : Lean.Expr) : CommandElabM Unit := liftCoreM do
  addAndCompile <|
    .defnDecl { name, levelParams := [], type := mkConst type, value, hints := .abbrev, safety := .safe }
  enableRealizationsForConst name

def defineType (owner : Name) : Ty → CommandElabM Unit
  | .enum name members => do
    for (member, position) in members.zipIdx do
      define ((owner.str name).str member) (← `(($(quote position) : Nat)))
  | .struct name names types => do
    for ((field, type), position) in (names.zip types).zipIdx do
      let part ← fromValue type (← `(Value.get value $(quote position)))
      define ((owner.str name).str field) (← `(fun (value : Value) => $part))
  | _ => pure ()

def entryReader (table : Term) (keys : Array Term) : Ty → CommandElabM Term
  | .map _ value => do
    let key := mkIdent (.mkSimple s!"key{keys.size}")
    `(fun ($key : Nat) => $(← entryReader table (keys.push key) value))
  | type => do fromValue type (← `(Table.get $table [$keys,*]))

/-- Defines `Storage.count`, so that a theorem can say `storage.count`. -/
def defineState (declared : StateVariable) : CommandElabM Unit := do
  let name := Name.str ``Storage declared.name
  if (← getEnv).contains name then
    return ← logWarning m!"`{name}` is taken, so theorems must say `storage.table \"{declared.name}\"`"
  let table ← `(Storage.table storage $(quote declared.name))
  let reader ← entryReader table #[] declared.type
  let reader ← if declared.type matches .map .. then `(MapView.mk $table $reader) else pure reader
  define name (← `(fun (storage : Storage) => $reader))

def defineFunction (owner : Name) (function : Function) (named : List (String × Var)) :
    CommandElabM Unit := do
  let definition := definitionOf owner function.name
  defineData definition ``Function (function.quote owner)
  elabCommand (← `(attribute [execution] $(mkCIdent definition)))
  let nameOf (param : Var) := mkIdent (.mkSimple function.locals[param.id]!)
  let args ← function.params.toArray.mapM fun param => toValue param.type (nameOf param)
  let call ← `(Call.mk $(mkCIdent definition) [$args,*])
  let call ← function.params.foldrM (init := call) fun param body => do
    `(fun ($(nameOf param) : $(← leanType param.type)) => $body)
  define (owner.str function.name) call
  for (name, var) in named do
    let value ← fromValue var.type (← `(Locals.get locals $(quote var.id)))
    define (((owner.str function.name).str "var").str name) (← `(fun (locals : Locals) => $value))

end ProofForge.Language
