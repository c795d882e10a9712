/-!
The core of the portable IR, as Lean data.

It mirrors `compiler/ir/nodes/`: structured and flat, with atoms for operands. Locals go by number,
which keeps proofs fast, and a function lists their names.
-/
namespace ProofForge

/-- Lines and columns count characters from 1. -/
structure Span where
  (line column endLine endColumn : Nat)
  deriving BEq, Inhabited

inductive Ty where
  | bool
  | uint (bits : Nat)
  | address
  | enum (name : String) (members : List String)
  | struct (name : String) (names : List String) (fields : List Ty)
  | array (element : Ty) (length : Nat)
  | map (key value : Ty)
  deriving BEq, Inhabited

def Ty.bits : Ty → Nat
  | .uint bits => bits
  | _ => 0

structure Var where
  id : Nat
  type : Ty
  deriving BEq, Inhabited

/-- A constant is a number: `true` is 1, an enum's member its position, and the unset address 0. -/
inductive Atom where
  | var (var : Var)
  | const (value : Nat) (type : Ty)
  deriving BEq, Inhabited

def Atom.type : Atom → Ty
  | .var v => v.type
  | .const _ type => type

inductive Step where
  | field (position : Nat)
  | index (index : Atom) (length : Nat)
  deriving BEq

/-- A state variable, with one key for each map that it nests. -/
structure Slot where
  name : String
  keys : List Atom
  deriving BEq

inductive Place where
  | inLocal (root : Var) (path : List Step)
  | inState (slot : Slot) (path : List Step)
  deriving BEq

inductive BinaryOp where
  | add | sub | mul | div | mod | pow | shl | shr | and | or | xor | min | max
  | wrapping_add | wrapping_sub | wrapping_mul
  deriving BEq, Repr

inductive CompareOp where
  | eq | ne | lt | le | gt | ge
  deriving BEq, Repr

inductive EnvKey where
  | caller | self_address | block_time | block_height
  deriving BEq, Repr

inductive Expr where
  | atom (atom : Atom)
  | binary (op : BinaryOp) (left right : Atom)
  | compare (op : CompareOp) (left right : Atom)
  | not (operand : Atom)
  | convert (operand : Atom) (type : Ty)
  | mulDiv (a b divisor : Atom) (roundUp : Bool)
  | load (place : Place)
  | contains (slot : Slot)
  | zero (type : Ty)
  | build (type : Ty) (items : List Atom)
  | env (key : EnvKey)
  deriving BEq

inductive Stmt where
  | skip
  | seq (first rest : Stmt)
  /-- `body`, written at `span`. -/
  | located (span : Span) (body : Stmt)
  | assign (target : Var) (value : Expr)
  | store (place : Place) (value : Atom)
  | delete (slot : Slot)
  | branch (condition : Atom) (yes no : Stmt)
  | loop (index : Var) (count : Atom) (limit : Nat) (body : Stmt)
  | leave
  | again
  | ret (value : Option Atom)
  | assert (condition : Atom) (failure : String)
  | fail (failure : String)
  | emit (event : String) (args : List Atom)
  | release (var : Var)
  /-- A call holds its helper's parameters and body, so there is no recursion. -/
  | call (target : Option Var) (helper : String) (params : List Var) (body : Stmt) (args : List Atom)
  deriving BEq, Inhabited

inductive Role where
  | init | entry | view | helper
  deriving BEq, Repr, Inhabited

structure Function where
  name : String
  role : Role
  params : List Var
  result : Option Ty
  /-- The name of each local, by its number. -/
  locals : List String
  body : Stmt
  span : Span
  deriving Inhabited

structure StateVariable where
  name : String
  type : Ty
  span : Span

structure EventField where
  name : String
  type : Ty
  indexed : Bool

structure Event where
  name : String
  fields : List EventField
  span : Span

structure Contract where
  name : String
  state : List StateVariable
  events : List Event
  functions : List Function
  span : Span

end ProofForge
