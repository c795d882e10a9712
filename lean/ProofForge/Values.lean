/-! Values, persistent storage, and the outcome of something that may fail. -/
namespace ProofForge

/--
An integer, bool, enum or address is a number. A struct or an array gives its parts by position.
Every part of a number is zero, so `zero` is the zero of all types and no law needs a typing premise.
-/
inductive Value where
  | num (n : Nat)
  | parts (part : Nat → Value)

namespace Value

def zero : Value := num 0

instance : Inhabited Value := ⟨zero⟩

def toNat : Value → Nat
  | num n => n
  | parts _ => 0

def ofBool (b : Bool) : Value := num b.toNat

def toBool (v : Value) : Bool := v.toNat != 0

def get : Value → Nat → Value
  | num _, _ => zero
  | parts part, position => part position

def set (v : Value) (position : Nat) (new : Value) : Value :=
  parts fun other => if other = position then new else v.get other

def ofList (items : List Value) : Value := parts fun position => items.getD position zero

end Value

/-- The entries of one state variable, by their keys. One that is not a map has the key `[]`. -/
structure Table where
  /-- A deleted entry stays in the list, as `none`. -/
  entries : List (List Nat × Option Value) := []

namespace Table

def lookup (key : List Nat) : List (List Nat × Option Value) → Option Value
  | [] => none
  | entry :: rest => if entry.1 = key then entry.2 else lookup key rest

def replace (key : List Nat) (new : Option Value) :
    List (List Nat × Option Value) → List (List Nat × Option Value)
  | [] => [(key, new)]
  | entry :: rest => if entry.1 = key then (key, new) :: rest else entry :: replace key new rest

def contains (table : Table) (key : List Nat) : Bool := (lookup key table.entries).isSome

def get (table : Table) (key : List Nat) : Value := (lookup key table.entries).getD .zero

def put (table : Table) (key : List Nat) (new : Option Value) : Table := ⟨replace key new table.entries⟩

/-- The sum of `measure` over the entries. A deleted entry counts for nothing. -/
def total (table : Table) (measure : Value → Nat := Value.toNat) : Nat :=
  (table.entries.map fun entry => (entry.2.map measure).getD 0).sum

end Table

/-- A contract's state, by variable. -/
structure Storage where
  table : String → Table

def Storage.empty : Storage := ⟨fun _ => {}⟩

def Storage.put (storage : Storage) (name : String) (key : List Nat) (new : Option Value) : Storage :=
  let changed := (storage.table name).put key new
  ⟨fun other => if other = name then changed else storage.table other⟩

inductive Outcome (α : Type) where
  | ok (value : α)
  | failed (name : String)
  deriving DecidableEq, Repr

namespace Outcome

def bind {α β : Type} : Outcome α → (α → Outcome β) → Outcome β
  | ok value, next => next value
  | failed name, _ => failed name

def map {α β : Type} (outcome : Outcome α) (f : α → β) : Outcome β := outcome.bind fun value => ok (f value)

/-- If it succeeds, then with a value of which `claim` holds. -/
def Ensures {α : Type} : Outcome α → (α → Prop) → Prop
  | ok value, claim => claim value
  | failed _, _ => True

/-- It succeeds, and with a value of which `claim` holds. -/
def Succeeds {α : Type} : Outcome α → (α → Prop) → Prop
  | ok value, claim => claim value
  | failed _, _ => False

end Outcome

end ProofForge
