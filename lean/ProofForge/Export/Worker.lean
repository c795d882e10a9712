import Lean.Compiler.ImplementedByAttr
import Lean.Elab.Command
import Lean.Replay
import ProofForge.Export.Json

/-!
The worker: reads a built project, audits its proofs, and writes its contract and theorems as JSON.

It runs in a process of its own, after Lake. `sources.json` maps each of the project's modules to its
file, the main one first. The answer is `module.json`, or else `problems.json`.
-/
namespace ProofForge.Export

open Lean

structure Problem where
  code : String
  message : String
  span : Json

structure Declaration where
  file : String
  info : ConstantInfo
  /-- Only what an author wrote has a place. -/
  span : Option Span

def Declaration.problem (declaration : Declaration) (code message : String) : Problem :=
  ⟨code, message, spanJson declaration.file (declaration.span.getD ⟨1, 1, 1, 1⟩)⟩

def declarationsOf (module : Name) (file : String) : MetaM (Array Declaration) := do
  let env ← getEnv
  let some index := env.getModuleIdx? module | return #[]
  let found := env.header.moduleData[index]!.constants.map fun info =>
    let range := (declRangeExt.find? env info.name (level := .server)).map (·.selectionRange)
    let span := range.map fun range =>
      Span.mk range.pos.line (range.pos.column + 1) range.endPos.line (range.endPos.column + 1)
    Declaration.mk file info span
  return found.qsort fun a b => (a.span.map (·.line)).getD 0 < (b.span.map (·.line)).getD 0

/-- A project can switch the kernel off for itself, so the kernel sees every declaration again here. -/
def recheck (modules : List Name) (declarations : Array Declaration) : MetaM Unit := do
  let imported := (← getEnv).header.moduleNames.filter (· ∉ modules)
  let base ← importModules (imported.map ({ module := · })) {}
  discard <| base.replay (.ofList (declarations.toList.map fun each => (each.info.name, each.info)))

def theoremJson (declaration : Declaration) (span : Span) (axioms : Array Name) : MetaM Json := do
  let statement := (← Meta.ppExpr declaration.info.type).pretty (width := 100000)
  return record "Theorem" [
    ("name", toString (privateToUserName declaration.info.name)),
    ("statement", statement),
    ("axioms", toJson ((axioms.map toString).qsort (· < ·))),
    ("span", spanJson declaration.file span)]

/-- Whether running a definition gives what the kernel sees in it, with no other code put in its place. -/
def isPlainData (name : Name) (own : NameSet) : MetaM Bool := do
  let env ← getEnv
  let mut seen : NameSet := {}
  let mut todo := [name]
  repeat
    let next :: rest := todo | break
    todo := rest
    if own.contains next && !seen.contains next then
      if (Compiler.getImplementedBy? env next).isSome || isExtern env next then return false
      seen := seen.insert next
      todo := (← getConstInfo next).getUsedConstantsAsSet.toList ++ todo
  return true

unsafe def exportProject (sources : List (Name × String)) : ExceptT (List Problem) MetaM Json := do
  let main := sources.head!.2
  let whole (code message : String) : List Problem := [⟨code, message, spanJson main ⟨1, 1, 1, 1⟩⟩]
  let declarations ← sources.toArray.flatMapM fun (module, file) => declarationsOf module file
  let mut claims := #[]
  let mut problems := []
  for declaration in declarations do
    let some span := declaration.span | continue
    let axioms ← collectAxioms declaration.info.name
    if axioms.contains ``sorryAx then
      problems := problems ++ [declaration.problem "PF0702" s!"`{declaration.info.name}` rests on `sorry`"]
    else if declaration.info matches .thmInfo _ then
      claims := claims.push (← theoremJson declaration span axioms)
  unless problems.isEmpty do throwThe (List Problem) problems
  if let .error cause ← observing (m := MetaM) (recheck (sources.map (·.1)) declarations) then
    throwThe (List Problem)
      (whole "PF0701" s!"Lean's kernel refuses the project: {← cause.toMessageData.toString}")
  let contracts := declarations.filter (·.info.type.isConstOf ``Contract)
  let own := contracts.filter (·.file == main)
  let #[found] := if own.isEmpty then contracts else own
    | throwThe (List Problem) (whole "PF0703" s!"expected one `contract`, found {contracts.size}")
  unless ← isPlainData found.info.name (.ofArray (declarations.map (·.info.name))) do
    throwThe (List Problem) [found.problem "PF0703" "the contract runs other code than its theorems speak of"]
  match moduleJson found.file (← evalConst (m := MetaM) Contract found.info.name) claims.toList with
  | .ok json => return json
  | .error cause =>
    throwThe (List Problem) [found.problem "PF0703" s!"the contract cannot be exported: {cause}"]

unsafe def work : MetaM Unit := do
  let listed : List (String × String) ←
    IO.ofExcept (Json.parse (← IO.FS.readFile "sources.json") >>= fromJson?)
  match ← (exportProject (listed.map fun (module, file) => (module.toName, file))).run with
  | .ok json => IO.FS.writeFile "module.json" json.compress
  | .error problems =>
    let written := problems.map fun each =>
      Json.mkObj [("code", each.code), ("message", each.message), ("span", each.span)]
    IO.FS.writeFile "problems.json" (toJson written).compress

end ProofForge.Export
