import ProofForge.Ir

/-!
The ownership check: no local is used, or released again, where some path has released it.

These are the rules PF0401 and PF0402 of `compiler/checks/ownership.py`. The compiler also refuses a
release on only some paths (PF0403), which the theorem does not need.
-/
namespace ProofForge

def Atom.uses : Atom → List Nat
  | .var v => [v.id]
  | .const .. => []

def Step.uses : Step → List Nat
  | .field _ => []
  | .index atom _ => atom.uses

def Place.uses : Place → List Nat
  | .inLocal root path => root.id :: path.flatMap Step.uses
  | .inState slot path => slot.keys.flatMap Atom.uses ++ path.flatMap Step.uses

def Expr.uses : Expr → List Nat
  | .atom a | .not a | .convert a _ => a.uses
  | .binary _ a b | .compare _ a b => a.uses ++ b.uses
  | .mulDiv a b divisor _ => a.uses ++ b.uses ++ divisor.uses
  | .load place => place.uses
  | .contains slot => slot.keys.flatMap Atom.uses
  | .build _ items => items.flatMap Atom.uses
  | .zero _ | .env _ => []

/-- The locals that a statement reads itself, not in the statements within it. -/
def Stmt.uses : Stmt → List Nat
  | .assign _ value => value.uses
  | .store place value => place.uses ++ value.uses
  | .delete slot => slot.keys.flatMap Atom.uses
  | .branch a .. | .loop _ a .. | .ret (some a) | .assert a _ => a.uses
  | .emit _ args | .call _ _ _ _ args => args.flatMap Atom.uses
  | .release v => [v.id]
  | .skip | .seq .. | .located .. | .leave | .again | .ret none | .fail _ => []

/-- The locals that may have been released, at each way out of a statement. -/
structure Released where
  next : List Nat := []
  leave : List Nat := []
  again : List Nat := []

def merge (a b : List Nat) : List Nat := a ++ b.filter (· ∉ a)

/-- What may have been released after a statement, from what may have been before it. -/
def Stmt.released (before : List Nat) : Stmt → Released
  | .seq first rest =>
    let a := first.released before
    let b := rest.released a.next
    ⟨b.next, merge a.leave b.leave, merge a.again b.again⟩
  | .located _ body => body.released before
  | .assign target _ => { next := before.filter (· ≠ target.id) }
  | .call (some target) .. => { next := before.filter (· ≠ target.id) }
  | .branch _ yes no =>
    let a := yes.released before
    let b := no.released before
    ⟨merge a.next b.next, merge a.leave b.leave, merge a.again b.again⟩
  | .loop _ _ _ body =>
    let once := body.released before
    let head := merge before (merge once.next once.again)
    { next := merge head (body.released head).leave }
  | .leave => { leave := before }
  | .again => { again := before }
  | .ret _ | .fail _ => {}
  | .release v => { next := v.id :: before }
  | .skip | .store .. | .delete _ | .assert .. | .emit .. | .call none .. => { next := before }

/-- Whether a statement is safe to run when the locals in `before` may have been released. -/
def Stmt.owns (before : List Nat) (stmt : Stmt) : Bool :=
  stmt.uses.all (· ∉ before) &&
    match stmt with
    | .seq first rest => first.owns before && rest.owns (first.released before).next
    | .located _ body => body.owns before
    | .branch _ yes no => yes.owns before && no.owns before
    | .loop _ _ _ body =>
      let once := body.released before
      let head := merge before (merge once.next once.again)
      -- One round finds all that a loop releases. Confirming that is simpler than proving it.
      let twice := body.released head
      body.owns head && (twice.next ++ twice.again).all (· ∈ head)
    | .call _ _ _ body _ => body.owns []
    | _ => true

def Function.passesOwnership (function : Function) : Bool := function.body.owns []

end ProofForge
