import ProofForge.Language.Operands

/-! Lowers Lean terms to flat IR, from left to right and with short circuits. -/
namespace ProofForge.Language

open Lean

/-- Operators go by their token, which spares one slow syntax pattern for each. -/
def infixOf (stx : Term) : Option (Term × String × Term) :=
  match stx.raw.getArgs with
  | #[left, .atom _ token, right] => some (⟨left⟩, token.trimAscii.toString, ⟨right⟩)
  | _ => none

def binaryOperators : List (String × BinaryOp) :=
  [("+", .add), ("-", .sub), ("*", .mul), ("/", .div), ("%", .mod), ("^", .pow), ("<<<", .shl), (">>>", .shr),
   ("&&&", .and), ("|||", .or), ("^^^", .xor)]

def binaryFunctions : List (String × BinaryOp) :=
  [("min", .min), ("max", .max),
   ("wrappingAdd", .wrapping_add), ("wrappingSub", .wrapping_sub), ("wrappingMul", .wrapping_mul)]

def comparisons : List (String × CompareOp) :=
  [("==", .eq), ("=", .eq), ("!=", .ne), ("≠", .ne), ("<", .lt), ("<=", .le), ("≤", .le), (">", .gt),
   (">=", .ge), ("≥", .ge)]

def builtInValues : List (String × Operand) :=
  [("true", .ofAtom (.const 1 .bool)), ("false", .ofAtom (.const 0 .bool)),
   ("caller", .computed (.env .caller) .address), ("selfAddress", .computed (.env .self_address) .address),
   ("blockTime", .computed (.env .block_time) u64), ("blockHeight", .computed (.env .block_height) u64)]

def findHelper (name : String) : LowerM (Option Function) := do
  let some function := (← read).functions.find? (·.name == name) | return none
  unless function.role == .helper do
    throwError "`{name}` is an entrypoint; put what it shares with this function in a `def`"
  return function

def rootOf (name : Ident) : LowerM (Option Path) := do
  match partsOf name with
  | "self" :: head :: fields =>
    let some found := (← read).state.find? (·.name == head) | throwError "no state variable is named `{head}`"
    some <$> fields.foldlM Path.field ⟨.inState ⟨head, []⟩ [], found.type⟩
  | head :: fields =>
    (← findLocal head).mapM fun found => fields.foldlM Path.field ⟨.inLocal found.var [], found.var.type⟩
  | [] => return none

mutual

partial def lowerPath (stx : Term) : LowerM Path := withRef stx do
  match stx with
  | `($base[$key]) => do
    let path ← lowerPath base
    withRef key <| path.item (← lower key (if let .map keys _ := path.type then some keys else none))
  | `($(base).$fields:ident) => (partsOf fields).foldlM Path.field (← lowerPath base)
  | `(($inner)) => lowerPath inner
  | _ =>
    if stx.raw.isIdent then
      if let some path ← rootOf ⟨stx⟩ then return path
    let value ← lower stx none
    let temporary ← fresh (value.typeOr none)
    value.replace temporary
    return ⟨.inLocal temporary [], temporary.type⟩

partial def lowerAtom (stx : Term) (type : Ty) : LowerM Atom := withRef stx do
  (← lower stx type).toAtom type

partial def lowerSettled (stx : Term) (expected : Option Ty) : LowerM Operand := withRef stx do
  (← lower stx expected).settle

partial def lowerArguments (what : String) (types : List Ty) (args : List Term) : LowerM (List Atom) := do
  unless args.length == types.length do throwError "`{what}` takes {types.length} values, not {args.length}"
  (args.zip types).mapM fun (arg, type) => lowerAtom arg type

partial def lowerBuild (type : Option Ty) (items : List Term) : LowerM Operand := do
  let some type := type | throwError "the type of this value is unknown; write `(VALUE : TYPE)`"
  let types ← match type with
    | .struct _ _ fields => pure fields
    | .array element length => pure (List.replicate length element)
    | _ => throwError "expected {describe type}, found a structure or an array"
  return .computed (.build type (← lowerArguments (describe type) types items)) type

partial def lowerChoice (condition : Term) (yes no : LowerM Operand) (expected : Option Ty) :
    LowerM Operand := do
  let test ← lowerAtom condition .bool
  let (a, first) ← nested yes
  let (b, second) ← nested no
  let target ← fresh (a.typeOr (b.type? <|> expected))
  push (.branch test (.seq first (← block (a.replace target))) (.seq second (← block (b.replace target))))
  return .ofAtom (.var target)

partial def lowerInfix (left : Term) (token : String) (right : Term) (expected : Option Ty) :
    LowerM Operand := do
  let rest := do return Operand.ofAtom (← lowerAtom right .bool)
  if let some op := binaryOperators.lookup token then
    let a ← lowerSettled left expected
    let b ← lower right (if op matches .pow | .shl | .shr then none else a.type? <|> expected)
    return ← arithmetic op a b expected
  if let some op := comparisons.lookup token then
    let a ← lowerSettled left none
    return ← comparison op a (← lower right a.type?)
  match token with
  | "&&" | "∧" => lowerChoice left rest (pure (.ofAtom (.const 0 .bool))) none
  | "||" | "∨" => lowerChoice left (pure (.ofAtom (.const 1 .bool))) rest none
  | "∈" | "∉" =>
    let key ← lowerSettled left none
    let present := Operand.computed (.contains (← (← (← lowerPath right).item key).entry)) .bool
    if token == "∈" then pure present else return .computed (.not (← present.toAtom .bool)) .bool
  | _ => throwError "a contract cannot use `{token}`"

partial def lowerCall (name : Ident) (args : List Term) (expected : Option Ty) : LowerM Operand := do
  let types := (← read).types
  match partsOf name, args with
  | [head], _ =>
    if let some helper ← findHelper head then
      let some type := helper.result | throwError "`{head}` gives no value"
      return .called helper (← lowerArguments head (helper.params.map (·.type)) args) type
    if let (some value, []) := (builtInValues.lookup head, args) then return value
    if let (some op, [left, right]) := (binaryFunctions.lookup head, args) then
      let a ← lowerSettled left expected
      return ← arithmetic op a (← lower right (a.type? <|> expected)) expected
    if let (some type@(.uint _), [operand]) := (types.lookup head, args) then
      let value ← lower operand type
      expectInteger (value.typeOr type)
      return .computed (.convert (← value.toAtom (value.typeOr type)) type) type
    if head == "mulDiv" || head == "mulDivUp" then
      let values ← args.mapM (lowerSettled · expected)
      let type := (values.findSome? (·.type?) <|> expected).getD u64
      expectInteger type
      let [a, b, divisor] ← values.mapM (·.toAtom type) | throwError "`{head}` takes 3 values"
      return .computed (.mulDiv a b divisor (head == "mulDivUp")) type
  | [head, member], _ =>
    if let some type := types.lookup head then
      if let (.enum _ members, []) := (type, args) then
        if let some position := members.idxOf? member then return .ofAtom (.const position type)
      if member == "mk" then return ← lowerBuild type args
      if member == "zero" && args.isEmpty then return ← zeroOf type
      throwError "{describe type} has no `{member}`"
  | _, _ => pure ()
  unless args.isEmpty do
    throwError "nothing named `{name}` takes {args.length} values here; a `def` must come before its use"
  return .literal (← constantNamed name)

partial def lower (stx : Term) (expected : Option Ty) : LowerM Operand := withRef stx do
  match stx with
  | `($value:num) => return .literal value.getNat
  | `(($inner)) => lower inner expected
  | `(($inner : $type)) => do
    let type ← lowerType type
    let value ← lower inner type
    value.expect type
    if value matches .literal _ then return .ofAtom (← value.toAtom type) else return value
  | `($name:ident) => if let some path ← rootOf name then path.read else lowerCall name [] expected
  | `($_[$_]) | `($(_).$_:ident) => (← lowerPath stx).read
  | `($name:ident $args*) => lowerCall name args.toList expected
  | `(⟨$items,*⟩) | `(#[$items,*]) => lowerBuild expected items.getElems.toList
  | `(!$operand) | `(¬$operand) => return .computed (.not (← lowerAtom operand .bool)) .bool
  | `(if $condition then $yes else $no) =>
    lowerChoice condition (lower yes expected) (lower no expected) expected
  | _ =>
    let some (left, token, right) := infixOf stx | throwError "a contract cannot use this kind of expression"
    lowerInfix left token right expected

end

end ProofForge.Language
