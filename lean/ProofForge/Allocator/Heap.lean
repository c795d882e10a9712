import ProofForge.Semantics

/-! Locals on an explicit heap, where a released local keeps its pointer, as it does on a chain. -/
namespace ProofForge

/-- Everything that a binding is free to choose. -/
structure Allocator where
  /-- Which assignments take a block. Others keep their value in the frame. -/
  boxes : Nat → Value → Bool
  /-- Which freed block serves again, if any. -/
  reuse : List Nat → Option Nat
  reuse_freed : ∀ freed block, reuse freed = some block → block ∈ freed
  /-- What `release` leaves in a block, such as the link of a free list. -/
  debris : Value → Value

/-- `release` does nothing that a program could see, and no block serves twice. -/
def Allocator.bump (boxes : Nat → Value → Bool) : Allocator where
  boxes := boxes
  reuse _ := none
  reuse_freed := by simp
  debris := id

/-- The block that was released last serves next. -/
def Allocator.freeList (boxes : Nat → Value → Bool) : Allocator where
  boxes := boxes
  reuse := List.head?
  reuse_freed _ _ := List.mem_of_head?
  debris := id

inductive Binding where
  | inFrame (value : Value)
  | inBlock (block : Nat)

structure Heap where
  frame : Nat → Binding := fun _ => .inFrame .zero
  cells : Nat → Value := fun _ => .zero
  /-- The first block that has never served. -/
  top : Nat := 0
  freed : List Nat := []

namespace Heap

def get (heap : Heap) (id : Nat) : Value :=
  match heap.frame id with
  | .inFrame value => value
  | .inBlock block => heap.cells block

def bind (heap : Heap) (id : Nat) (binding : Binding) : Heap :=
  { heap with frame := fun other => if other = id then binding else heap.frame other }

def write (heap : Heap) (block : Nat) (value : Value) : Heap :=
  { heap with cells := fun other => if other = block then value else heap.cells other }

/-- Marks a block as taken, and gives it to a local. -/
def occupy (heap : Heap) (id block : Nat) (value : Value) : Heap :=
  { (heap.bind id (.inBlock block)).write block value with
    top := max heap.top (block + 1)
    freed := heap.freed.filter (· ≠ block) }

def assign (allocator : Allocator) (heap : Heap) (id : Nat) (value : Value) : Heap :=
  if allocator.boxes id value then heap.occupy id ((allocator.reuse heap.freed).getD heap.top) value
  else heap.bind id (.inFrame value)

def update (heap : Heap) (id : Nat) (value : Value) : Heap :=
  match heap.frame id with
  | .inFrame _ => heap.bind id (.inFrame value)
  | .inBlock block => heap.write block value

def release (allocator : Allocator) (heap : Heap) (id : Nat) : Heap :=
  match heap.frame id with
  | .inFrame _ => heap
  | .inBlock block =>
    { heap.write block (allocator.debris (heap.cells block)) with freed := block :: heap.freed }

end Heap

/-- A helper has its own frame, and shares the blocks with its callers. -/
def Memory.heap (allocator : Allocator) : Memory Heap where
  empty := {}
  get := Heap.get
  assign := Heap.assign allocator
  update := Heap.update
  release := Heap.release allocator
  enter heap := { heap with frame := fun _ => .inFrame .zero }
  resume caller helper := { helper with frame := caller.frame }

end ProofForge
