import ProofForge
open ProofForge

def GREETING := "hello"

contract Mistakes where
  type Row := Array u64 2
  state count : u64
  state count : u8 -- error: `count` is declared twice
  state owner : Address
  state balances : Map Address u64
  state signed : Int -- error: `Int` is no type of this contract
  event Counted (count : u64)
  event Mapped (all : Map u8 u8) -- error: only a state variable can be a map

  entry plain := do
    self.count += 1
  entry widths (small : u8) := do
    self.count += small -- error: expected u64, found u8
  entry large (small : u8) : u8 := do
    return small + 256 -- error: 256 does not fit u8
  entry negative := do
    self.count := 1 - 2 -- error: this constant fails with Overflow
  entry unknownState := do
    self.cuont := 1 -- error: no state variable is named `cuont`
  entry unknownName := do
    self.count := missing -- error: missing
  entry text := do
    self.count := GREETING -- error: `GREETING` is no `Nat`
  entry fixed := do
    let n := 1
    n := 2 -- error: this cannot be changed
  entry borrowed (row : Row) := do
    release row -- error: only a structure or an array that `let` declares
  entry nested (on : Bool) : u64 := do
    if on then
      let inner := 1
    return inner -- error: inner
  entry open_ (on : Bool) : u64 := do -- error: must end every path with `return`
    if on then
      return 1
  entry dead : u64 := do
    return 1
    self.count := 2 -- error: this can never run
  entry jump := do
    break -- error: this is outside any loop
  entry endless (n : u64) := do
    for _ in range n do -- error: expected a constant
      self.count += 1
  entry whileLoop := do
    while true do -- error: a contract cannot use this kind of statement
      self.count += 1
  entry ordered : Bool := do
    return caller < self.owner -- error: expected an integer, found Address
  entry compared (a b : Row) : Bool := do
    return a == b -- error: cannot be compared
  entry wholeMap := do
    let all := self.balances -- error: a map is no value
  entry truthy := do
    require self.count -- error: expected Bool, found u64
  entry arity := do
    emit Counted 1 2 -- error: `Counted` takes 1 values, not 2
  entry inward := do
    plain -- error: `plain` is an entrypoint
  def again : u64 := do
    return again -- error: again
  entry lambda := do
    let f := fun x => x -- error: a contract cannot use this kind of expression

theorem untrue (context : Context) (before : Storage) :
    (Mistakes.plain.run context before).Ensures fun after => after.storage.count = before.count := by -- error: unsolved goals
  execute
