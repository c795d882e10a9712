import ProofForge.Values

/-! How theorems see a map, and the laws of storage. -/
namespace ProofForge

/-- A map in state: `m key` is an entry, and `m.total` the sum of all. -/
structure MapView (Entries : Type) where
  table : Table
  entry : Entries

instance {α : Type} : CoeFun (MapView (Nat → α)) fun _ => Nat → α := ⟨MapView.entry⟩

def MapView.total {α : Type} (map : MapView α) (measure : Value → Nat := Value.toNat) : Nat :=
  map.table.total measure

def MapView.contains {α : Type} (map : MapView α) (keys : List Nat) : Bool := map.table.contains keys

namespace Table

variable (table : Table) (key other : List Nat) (new : Option Value)

theorem lookup_replace (entries : List (List Nat × Option Value)) :
    lookup other (replace key new entries) = if key = other then new else lookup other entries := by
  induction entries <;> grind [lookup, replace]

theorem get_put :
    (table.put key new).get other = if key = other then new.getD .zero else table.get other := by
  simp only [get, put, lookup_replace]
  split <;> rfl

theorem contains_put :
    (table.put key new).contains other = if key = other then new.isSome else table.contains other := by
  simp only [contains, put, lookup_replace]
  split <;> rfl

/-- A write moves the total by what it moves the entry. -/
theorem total_put (measure : Value → Nat) (zero : measure .zero = 0) :
    (table.put key new).total measure + measure (table.get key) =
      table.total measure + measure (new.getD .zero) := by
  have measured (entry : Option Value) : (entry.map measure).getD 0 = measure (entry.getD .zero) := by
    cases entry <;> simp [zero]
  simp only [total, get, put, measured]
  induction table.entries with
  | nil => simp [replace, lookup, zero]
  | cons entry rest ih =>
    simp only [replace, lookup]
    split <;> simp only [List.map_cons, List.sum_cons] <;> omega

theorem get_le_total (measure : Value → Nat) (zero : measure .zero = 0) :
    measure (table.get key) ≤ table.total measure := by
  simp only [total, get]
  induction table.entries with
  | nil => simp [lookup, zero]
  | cons entry rest ih =>
    simp only [lookup, List.map_cons, List.sum_cons]
    split
    · cases entry.2 <;> simp [zero]
    · omega

grind_pattern total_put => (table.put key new).total measure
grind_pattern get_le_total => table.get key, table.total measure

end Table

end ProofForge
