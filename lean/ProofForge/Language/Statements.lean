import ProofForge.Language.Expressions

/-! Lowers `do` blocks to flat IR. -/
namespace ProofForge.Language

open Lean Parser.Term

def lowerLet (name : Ident) (type : Option Term) (value : Term) (mutable : Bool) : LowerM Unit := do
  let declared ← type.mapM lowerType
  let operand ← lower value declared
  let text ← plainName name
  let var ← fresh (declared.getD (operand.typeOr none)) text
  withRef value (operand.replace var)
  introduce text { var, mutable }

def lowerTarget (stx : Term) : LowerM Path := withRef stx do
  let path ← lowerPath stx
  if path.type matches .map .. then throwError "a map cannot be replaced; assign to one of its entries"
  if let .inLocal root _ := path.place then
    unless (← get).scope.any fun (_, entry) => entry.var.id == root.id && entry.mutable do
      throwError "this cannot be changed; only state and what `let mut` declares can"
  return path

def Path.write (path : Path) (value : Operand) : LowerM Unit := do
  if let .inLocal root [] := path.place then value.replace root
  else push (.store path.place (← value.toAtom path.type))

/-- As in the Python language, the value is evaluated before the target's indexes and keys. -/
def lowerAssignment (target value : Term) : LowerM Unit := do
  let (path, addressing) ← nested (lowerTarget target)
  let operand ← lower value path.type
  withRef value (operand.expect path.type)
  if addressing matches .skip then return ← path.write operand
  let operand ← operand.settle
  modify fun body => { body with statements := body.statements.push addressing }
  path.write operand

def lowerUpdate (op : BinaryOp) (target value : Term) : LowerM Unit := do
  let path ← lowerTarget target
  let old ← (← path.read).settle
  path.write (← arithmetic op old (← lower value path.type) path.type)

def lowerReturn (value : Option Term) : LowerM Unit := do
  match value, (← get).result with
  | none, none => push (.ret none)
  | some value, some type => push (.ret (← lowerAtom value type))
  | none, some type => throwError "this function must return a value of type {describe type}"
  | some _, none => throwError "this function has no result type"

def failureName (stx : Term) : LowerM String := do
  let some name := stx.raw.isStrLit? | throwErrorAt stx "expected the failure's name, as a string literal"
  return name

def lowerAction (name : Ident) (args : List Term) : LowerM Unit := do
  let head := name.getId.toString (escape := false)
  if let some helper ← findHelper head then
    let args ← lowerArguments head (helper.params.map (·.type)) args
    return ← push (.call (← helper.result.mapM (fresh ·)) head helper.params helper.body args)
  match head, args with
  | "require", [condition] => push (.assert (← lowerAtom condition .bool) "AssertionFailed")
  | "require", [condition, failure] => push (.assert (← lowerAtom condition .bool) (← failureName failure))
  | "fail", [failure] => push (.fail (← failureName failure))
  | "delete", [entry] => push (.delete (← (← lowerPath entry).entry))
  | "emit", event :: args =>
    let some event := (← read).events.find? (·.name == event.raw.getId.toString (escape := false))
      | throwErrorAt event "this is no event of the contract; write `emit EVENT VALUE...`"
    push (.emit event.name (← lowerArguments event.name (event.fields.map (·.type)) args))
  | "release", [operand] =>
    let found ← findLocal (operand.raw.getId.toString (escape := false))
    let some found := found.filter fun found => isAggregate found.var.type && !found.borrowed
      | throwErrorAt operand "only a structure or an array that `let` declares can be released"
    push (.release found.var)
  | _, _ =>
    throwError "expected `require TEST \"Name\"`, `fail \"Name\"`, `emit EVENT VALUE...`, `delete ENTRY`, \
      `release LOCAL` or a `def` that is declared above"

def lowerRange (stx : Term) : LowerM (Atom × Nat) := withRef stx do
  let constant (stx : Term) : LowerM Nat := do
    let .literal value ← lower stx none
      | throwErrorAt stx "expected a constant; for a count, write `bounded COUNT LIMIT`"
    if value > 1000000 then throwErrorAt stx "a loop runs at most 1,000,000 times"
    return value
  if let `($name:ident $args*) := stx then
    match partsOf name, args.toList with
    | ["range"], [count] => let limit ← constant count; return (.const limit u64, limit)
    | ["bounded"], [count, limit] =>
      -- A copy, because the body may change what the count was read from.
      let copy ← fresh u64
      (Operand.ofAtom (← (← lower count none).toCount)).assignTo copy
      return (.var copy, ← constant limit)
    | _, _ => pure ()
  throwError "a loop runs over `range CONSTANT` or `bounded COUNT LIMIT`"

mutual

partial def lowerSequence (sequence : Syntax) : LowerM Unit := do
  for element in getDoElems ⟨sequence⟩ do
    unless (← get).statements.back?.all fallsThrough do throwErrorAt element "this can never run"
    lowerStatement element

partial def lowerBranches (arms : List (Syntax × Syntax)) (otherwise : Option Syntax) : LowerM Unit := do
  let (condition, body) :: rest := arms | otherwise.forM lowerSequence
  let `(doIfCond| $test:term) := condition | throwErrorAt condition "expected a plain condition"
  let test ← lowerAtom test .bool
  push (.branch test (← block (lowerSequence body)) (← block (lowerBranches rest otherwise)))

partial def lowerLoop (index : Option Ident) (range : Term) (body : Syntax) : LowerM Unit := do
  let (count, limit) ← lowerRange range
  let name := (← index.mapM (plainName ·)).getD ""
  let var ← fresh u64 name
  let body ← block do
    modify fun body => { body with inLoop := true }
    introduce name { var, borrowed := true }
    lowerSequence body
  push (.loop var count limit body)

partial def lowerStatement (stx : TSyntax `doElem) : LowerM Unit := withRef stx do
  let jump (stmt : Stmt) : LowerM Unit := do
    unless (← get).inLoop do throwError "this is outside any loop"
    push stmt
  match stx with
  | `(doElem| let $name:ident $[: $type]? := $value) => lowerLet name type value false
  | `(doElem| let mut $name:ident $[: $type]? := $value) => lowerLet name type value true
  | `(doElem| $target:ident := $value) => lowerAssignment target value
  | `(doElem| $target:term := $value) => lowerAssignment target value
  | `(doElem| $target:term += $value) => lowerUpdate .add target value
  | `(doElem| $target:term -= $value) => lowerUpdate .sub target value
  | `(doElem| $target:term *= $value) => lowerUpdate .mul target value
  | `(doElem| if $test:doIfCond then $yes $[else if $tests:doIfCond then $bodies]* $[else $no]?) =>
    lowerBranches ((test.raw, yes.raw) :: (tests.map (·.raw)).toList.zip (bodies.map (·.raw)).toList)
      (no.map (·.raw))
  | `(doElem| for $index:ident in $range do $body) => lowerLoop index range body
  | `(doElem| for _ in $range do $body) => lowerLoop none range body
  | `(doElem| return $[$value]?) => lowerReturn value
  | `(doElem| break) => jump .leave
  | `(doElem| continue) => jump .again
  | `(doElem| $action:term) =>
    match action with
    | `($name:ident) => lowerAction name []
    | `($name:ident $args*) => lowerAction name args.toList
    | _ => throwError "this value is not used; did you mean to `return` it?"
  | _ => throwError "a contract cannot use this kind of statement"

end

end ProofForge.Language
