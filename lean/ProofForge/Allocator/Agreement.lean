import ProofForge.Allocator.Ownership
import ProofForge.Semantics

/-! An expression depends only on the locals that the ownership check says it uses. -/
namespace ProofForge

def Agree (get get' : Nat → Value) (ids : List Nat) : Prop := ∀ id ∈ ids, get id = get' id

variable {get get' : Nat → Value}

theorem agree_append {a b : List Nat} : Agree get get' (a ++ b) ↔ Agree get get' a ∧ Agree get get' b :=
  List.forall_mem_append

theorem agree_cons {id : Nat} {ids : List Nat} :
    Agree get get' (id :: ids) ↔ get id = get' id ∧ Agree get get' ids :=
  List.forall_mem_cons

theorem Atom.agree {atom : Atom} (h : Agree get get' atom.uses) : atom.eval get = atom.eval get' := by
  cases atom with
  | var v => exact (agree_cons.mp h).1
  | const => rfl

theorem Atom.agreeAll {atoms : List Atom} (h : Agree get get' (atoms.flatMap Atom.uses)) :
    atoms.map (·.eval get) = atoms.map (·.eval get') :=
  List.map_congr_left fun atom among => Atom.agree fun id used =>
    h id (List.mem_flatMap.mpr ⟨atom, among, used⟩)

theorem Slot.agree {slot : Slot} (h : Agree get get' (slot.keys.flatMap Atom.uses)) :
    slot.key get = slot.key get' := by
  simpa only [Slot.key, List.map_map, Function.comp_def] using
    congrArg (List.map Value.toNat) (Atom.agreeAll h)

theorem Step.agree {step : Step} (h : Agree get get' step.uses) : step.position get = step.position get' := by
  cases step with
  | field => rfl
  | index atom => simp only [Step.position, Atom.agree (atom := atom) h]

theorem readPart_agree {path : List Step} (h : Agree get get' (path.flatMap Step.uses)) (whole : Value) :
    readPart get whole path = readPart get' whole path := by
  induction path generalizing whole with
  | nil => rfl
  | cons step rest ih =>
    have ⟨here, there⟩ := agree_append.mp h
    simp only [readPart, Step.agree here, ih there]

theorem writePart_agree {path : List Step} (h : Agree get get' (path.flatMap Step.uses)) (whole new : Value) :
    writePart get whole new path = writePart get' whole new path := by
  induction path generalizing whole with
  | nil => rfl
  | cons step rest ih =>
    have ⟨here, there⟩ := agree_append.mp h
    simp only [writePart, Step.agree here, ih there]

theorem Expr.agree {expr : Expr} (h : Agree get get' expr.uses) (context : Context) (storage : Storage) :
    expr.eval get context storage = expr.eval get' context storage := by
  cases expr <;> simp only [Expr.uses, agree_append] at h
  case atom | not | convert => simp only [Expr.eval, Atom.agree h]
  case binary | compare => simp only [Expr.eval, Atom.agree h.1, Atom.agree h.2]
  case mulDiv => simp only [Expr.eval, Atom.agree h.1.1, Atom.agree h.1.2, Atom.agree h.2]
  case contains => simp only [Expr.eval, Slot.agree h]
  case build => simp only [Expr.eval, Atom.agreeAll h]
  case zero | env => rfl
  case load place =>
    cases place <;> simp only [Place.uses, agree_append, agree_cons] at h
    · simp only [Expr.eval, h.1, readPart_agree h.2]
    · simp only [Expr.eval, Slot.agree h.1, readPart_agree h.2]

end ProofForge
