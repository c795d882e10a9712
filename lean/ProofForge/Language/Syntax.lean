import Lean.Elab.Command

/-!
The syntax of `contract`. Bodies are Lean's own `do` blocks, and `contract` is the only new keyword.
-/
namespace ProofForge.Language

open Lean Parser

declare_syntax_cat contractMember (behavior := both)

syntax fields := "(" ident+ " : " term ")"

syntax (docComment)? &"type" ident " := " term : contractMember
syntax (docComment)? &"enum" ident " := " sepBy1(ident, " | ") : contractMember
syntax (docComment)? "structure" ident (colGt fields)+ : contractMember
syntax (docComment)? &"state" ident " : " term : contractMember
syntax (docComment)? &"event" ident (colGt fields)* : contractMember
syntax (docComment)? &"init" fields* " := " "do" Term.doSeq : contractMember
syntax (docComment)? &"entry" ident fields* (" : " term)? " := " "do" Term.doSeq : contractMember
syntax (docComment)? &"view" ident fields* (" : " term)? " := " "do" Term.doSeq : contractMember
syntax (docComment)? "def" ident fields* (" : " term)? " := " "do" Term.doSeq : contractMember

/-- An unindented `def` or doc comment is the next command, and no member. -/
def checkIndented : Parser where
  fn context state :=
    if (context.fileMap.toPosition state.pos).column > 0 then state else state.mkError "an indented member"

@[combinator_formatter checkIndented]
def checkIndented.formatter : PrettyPrinter.Formatter := pure ()

@[combinator_parenthesizer checkIndented]
def checkIndented.parenthesizer : PrettyPrinter.Parenthesizer := pure ()

syntax member := checkIndented withPosition(contractMember)

/-- Declares a contract, and for each function `f` the call `f args`, of which theorems speak. -/
syntax (name := contractCommand)
  (docComment)? "contract " ident " where" manyIndent(member) : command

syntax atomic(term:max " += ") term : doElem
syntax atomic(term:max " -= ") term : doElem
syntax atomic(term:max " *= ") term : doElem

end ProofForge.Language
