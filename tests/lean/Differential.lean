import ProofForge

/-!
Runs the Lean semantics, ownership check and exporter for `test_differential.py`.

It reads a list of cases in the notation of `notation.py` from the file that its argument names, and prints
one line of JSON for each.
-/
open Lean (Json toJson)
open ProofForge

def items (json : Json) : List Json := (json.getArr?.toOption.map (·.toList)).get!
def number (json : Json) : Nat := json.getNat?.toOption.get!
def text (json : Json) : String := json.getStr?.toOption.get!
def part (json : Json) (position : Nat) : Json := (items json)[position]!
def atMostOne {α : Type} (read : Json → α) (json : Json) : Option α := (items json).head?.map read

def named {α : Type} [Repr α] (choices : List α) (json : Json) (fallback : α) : α :=
  (choices.find? (Export.tag · == json)).getD (@panic α ⟨fallback⟩ s!"unknown name {json}")

partial def readType (json : Json) : Ty :=
  let arg := part json
  match text (arg 0) with
  | "uint" => .uint (number (arg 1))
  | "address" => .address
  | "enum" => .enum (text (arg 1)) ((items (arg 2)).map text)
  | "struct" => .struct (text (arg 1)) ((items (arg 2)).map text) ((items (arg 3)).map readType)
  | "array" => .array (readType (arg 1)) (number (arg 2))
  | "map" => .map (readType (arg 1)) (readType (arg 2))
  | _ => .bool

def readVar (json : Json) : Var := ⟨number (part json 1), readType (part json 2)⟩

def readAtom (json : Json) : Atom :=
  if text (part json 0) == "var" then .var (readVar json)
  else .const (number (part json 1)) (readType (part json 2))

def readAtoms (json : Json) : List Atom := (items json).map readAtom

def readSlot (json : Json) : Slot := ⟨text (part json 1), readAtoms (part json 2)⟩

def readPlace (json : Json) : Place :=
  let path := (items (part json 3)).map fun step =>
    if text (part step 0) == "field" then Step.field (number (part step 1))
    else .index (readAtom (part step 1)) (number (part step 2))
  if text (part json 0) == "local" then .inLocal (readVar (part json 1)) path
  else .inState (readSlot json) path

def readExpr (json : Json) : Expr :=
  let arg := part json
  let atom := readAtom ∘ arg
  match text (arg 0) with
  | "binary" =>
    let ops : List BinaryOp := [.add, .sub, .mul, .div, .mod, .pow, .shl, .shr, .and, .or, .xor, .min, .max,
      .wrapping_add, .wrapping_sub, .wrapping_mul]
    .binary (named ops (arg 1) .add) (atom 2) (atom 3)
  | "compare" => .compare (named [.eq, .ne, .lt, .le, .gt, .ge] (arg 1) .eq) (atom 2) (atom 3)
  | "not" => .not (atom 1)
  | "convert" => .convert (atom 1) (readType (arg 2))
  | "mulDiv" => .mulDiv (atom 1) (atom 2) (atom 3) (arg 4 == true)
  | "load" => .load (readPlace (arg 1))
  | "contains" => .contains (readSlot (arg 1))
  | "zero" => .zero (readType (arg 1))
  | "build" => .build (readType (arg 1)) (readAtoms (arg 2))
  | "env" => .env (named [.caller, .self_address, .block_time, .block_height] (arg 1) .caller)
  | _ => .atom (readAtom json)

partial def readBlock (helpers : List Function) (json : Json) : Stmt :=
  (items json).foldr (init := .skip) fun each rest =>
    let arg := part each
    let block := readBlock helpers ∘ arg
    let first : Stmt := match text (arg 0) with
      | "assign" => .assign (readVar (arg 1)) (readExpr (arg 2))
      | "store" => .store (readPlace (arg 1)) (readAtom (arg 2))
      | "delete" => .delete (readSlot (arg 1))
      | "if" => .branch (readAtom (arg 1)) (block 2) (block 3)
      | "loop" => .loop (readVar (arg 1)) (readAtom (arg 2)) (number (arg 3)) (block 4)
      | "break" => .leave
      | "continue" => .again
      | "return" => .ret (atMostOne readAtom (arg 1))
      | "assert" => .assert (readAtom (arg 1)) (text (arg 2))
      | "fail" => .fail (text (arg 1))
      | "emit" => .emit (text (arg 1)) (readAtoms (arg 2))
      | "release" => .release (readVar (arg 1))
      | _ =>
        let helper := (helpers.find? (·.name == text (arg 2))).get!
        .call (atMostOne readVar (arg 1)) helper.name helper.params helper.body (readAtoms (arg 3))
    .seq first rest

def readContract (json : Json) : Contract where
  name := "Random"
  span := default
  state := (items (part json 0)).map fun each => ⟨text (part each 0), readType (part each 1), default⟩
  events := (items (part json 1)).map fun each =>
    ⟨text (part each 0), (items (part each 1)).map fun field =>
      ⟨text (part field 0), readType (part field 1), false⟩, default⟩
  functions := (items (part json 2)).foldl (init := []) fun earlier each =>
    let arg := part each
    earlier ++ [⟨text (arg 0), named [.entry, .helper] (arg 1) .entry, (items (arg 2)).map readVar,
      atMostOne readType (arg 3), (items (arg 4)).map text, readBlock earlier (arg 5), default⟩]

partial def readValue (json : Json) : Value :=
  if let .arr parts := json then .ofList (parts.toList.map readValue) else .num (number json)

partial def showValue (value : Value) : Ty → Json
  | .struct _ _ fields =>
    toJson (fields.zipIdx.map fun (type, position) => showValue (value.get position) type)
  | .array element length =>
    toJson ((List.range length).map fun position => showValue (value.get position) element)
  | .map _ type => showValue value type
  | _ => toJson value.toNat

def showEvent (subject : Contract) (name : String) (values : List Value) : Json :=
  let fields := (subject.events.filter (·.name == name)).flatMap Event.fields
  toJson (name, List.zipWith showValue values (fields.map EventField.type))

def showOutcome (subject : Contract) (call : Call) : Outcome Receipt → Json
  | .failed name => name
  | .ok receipt =>
    let events := receipt.events.map fun (name, values) => showEvent subject name values
    let stored := subject.state.flatMap fun each =>
      (receipt.storage.table each.name).entries.filterMap fun (key, value) =>
        value.map fun value => toJson [toJson each.name, toJson key, showValue value each.type]
    toJson [toJson (call.function.result.map (showValue receipt.returned)), toJson events, toJson stored]

def isAggregate (_ : Nat) (value : Value) : Bool := value matches .parts _

/-- Boxes every local, hands out the oldest freed block, and overwrites what is freed. -/
def hostile : Allocator where
  boxes _ _ := true
  reuse := List.getLast?
  reuse_freed _ _ := List.mem_of_getLast?
  debris _ := .parts fun _ => .num 77

def answer (json : Json) : Json :=
  let subject := readContract (part json 0)
  let calls := (items (part json 1)).map fun each =>
    let context := (items (part each 2)).map number
    (Context.mk context[0]! context[1]! context[2]! context[3]!,
      Call.mk (subject.functions.find? (·.name == text (part each 0))).get!
        ((items (part each 1)).map readValue))
  let traced {M : Type} (memory : Memory M) :=
    toJson ((calls.zip (trace memory .empty calls)).map fun ((_, call), outcome) =>
      showOutcome subject call outcome)
  .mkObj [
    ("exported", match Export.moduleJson "" subject [] with | .ok json => json | .error cause => cause),
    ("passes", toJson (subject.functions.map (·.passesOwnership))),
    ("plain", traced .plain),
    ("bump", traced (.heap (.bump isAggregate))),
    ("freeList", traced (.heap (.freeList isAggregate))),
    ("hostile", traced (.heap hostile))]

def main (args : List String) : IO Unit := do
  for each in items (← IO.ofExcept (Json.parse (← IO.FS.readFile args.head!))) do
    IO.println (answer each).compress
