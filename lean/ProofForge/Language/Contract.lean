import ProofForge.Language.Accessors
import ProofForge.Language.Statements

/-! The `contract` command. It defines `NAME.ir`, which is compiled, and which theorems are about. -/
namespace ProofForge.Language

open Lean Elab Command

abbrev DeclareM := StateRefT Declared CommandElabM

def lowering {α : Type} (action : LowerM α) : DeclareM α := do
  let declared ← get
  liftTermElabM (withRef (← getRef) ((action declared).run' {}))

def expectNew (name : Ident) (taken : List String) : LowerM String := do
  let text ← plainName name
  if taken.contains text then throwErrorAt name "`{text}` is declared twice"
  return text

def lowerFields (groups : Array (TSyntax ``fields)) (mayIndex := false) : LowerM (List EventField) :=
  groups.foldlM (init := []) fun found group => do
    let `(fields| ($names* : $written)) := group | throwUnsupportedSyntax
    let indexed := mayIndex && written.raw[0].getId == `Indexed && written.raw[1].getNumArgs == 1
    let type ← lowerType (if indexed then ⟨written.raw[1][0]⟩ else written)
    if type matches .map .. then throwErrorAt written "only a state variable can be a map"
    names.foldlM (init := found) fun found name =>
      return found ++ [⟨← expectNew name (found.map (·.name)), type, indexed⟩]

/-- The named locals, which a loop's invariant may need. -/
def namedLocals (names : Array String) (params : List Var) (body : Stmt) : List (String × Var) :=
  let rec assigned : Stmt → List Var
    | .seq a b | .branch _ a b => assigned a ++ assigned b
    | .located _ inner => assigned inner
    | .loop index _ _ inner => index :: assigned inner
    | .assign target _ | .call (some target) .. => [target]
    | _ => []
  let rec loops : Stmt → Bool
    | .seq a b | .branch _ a b => loops a || loops b
    | .located _ inner => loops inner
    | stmt => stmt matches .loop ..
  let vars := if loops body then (params ++ assigned body).eraseDups else []
  (vars.map fun var => (names[var.id]!, var)).filter (!·.1.contains '.')

def declareFunction (owner : Name) (role : Role) (name : Ident) (groups : Array (TSyntax ``fields))
    (result : Option Term) (sequence : Syntax) : DeclareM Unit := do
  let (function, locals) ← lowering do
    let text ← expectNew name ("ir" :: (← read).functions.map (·.name) ++ (← read).types.map (·.1))
    let params ← (← lowerFields groups).mapM fun field => do
      let var ← fresh field.type
      modify fun body => { body with names := body.names.set! var.id field.name }
      introduce field.name { var, borrowed := true }
      return var
    let result ← result.mapM lowerType
    modify ({ · with result })
    let body ← block (lowerSequence sequence)
    if result.isSome && fallsThrough body then throwErrorAt name "`{text}` must end every path with `return`"
    let names := (← get).names
    return (Function.mk text role params result names.toList body (← spanOf name),
      namedLocals names params body)
  modify fun declared => { declared with functions := declared.functions ++ [function] }
  withRef name (defineFunction owner function locals)

def declareType (name : Ident) (make : String → LowerM Ty) : DeclareM Ty := do
  let (text, type) ← lowering do
    let text ← expectNew name ((← read).types.map (·.1))
    return (text, ← make text)
  modify fun declared => { declared with types := declared.types ++ [(text, type)] }
  return type

def declare (owner : Name) (member : TSyntax `contractMember) : DeclareM Unit := withRef member do
  match member with
  | `(contractMember| $[$_]? type $name := $type) => discard (declareType name fun _ => lowerType type)
  | `(contractMember| $[$_]? enum $name := $members|*) =>
    defineType owner <| ← declareType name fun text =>
      Ty.enum text <$> members.getElems.foldlM (init := []) fun found name =>
        return found ++ [← expectNew name found]
  | `(contractMember| $[$_]? structure $name $groups*) =>
    defineType owner <| ← declareType name fun text => do
      let fields ← lowerFields groups
      return .struct text (fields.map (·.name)) (fields.map (·.type))
  | `(contractMember| $[$_]? state $name : $type) =>
    let made : StateVariable ← lowering do
      return ⟨← expectNew name ((← read).state.map (·.name)), ← lowerType type, ← spanOf name⟩
    modify fun declared => { declared with state := declared.state ++ [made] }
    defineState made
  | `(contractMember| $[$_]? event $name $groups*) =>
    let made : Event ← lowering do
      return ⟨← expectNew name ((← read).events.map (·.name)), ← lowerFields groups true, ← spanOf name⟩
    modify fun declared => { declared with events := declared.events ++ [made] }
  | `(contractMember| $[$_]? init%$word $groups* := do $body) =>
    declareFunction owner .init (mkIdentFrom word `init) groups none body
  | `(contractMember| $[$_]? entry $name $groups* $[: $result]? := do $body) =>
    declareFunction owner .entry name groups result body
  | `(contractMember| $[$_]? view $name $groups* $[: $result]? := do $body) =>
    declareFunction owner .view name groups result body
  | `(contractMember| $[$_]? def $name $groups* $[: $result]? := do $body) =>
    declareFunction owner .helper name groups result body
  | _ => throwUnsupportedSyntax

@[command_elab contractCommand]
def elabContract : CommandElab := fun stx => do
  let name : Ident := ⟨stx[2]⟩
  let (text, span) ← liftTermElabM do return (← plainName name, ← spanOf name)
  let owner := (← getCurrNamespace).str text
  let members := stx[4].getArgs.forM (m := DeclareM) fun member => withLogging (declare owner ⟨member[0]⟩)
  let (_, declared) ← members.run {}
  let made := Contract.mk text declared.state declared.events declared.functions span
  defineData (owner.str "ir") ``Contract (made.quote owner)

end ProofForge.Language
