import ProofForge.Allocator.Counterexample
import ProofForge.Allocator.Transparency
import ProofForge.Export.Worker
import ProofForge.Language.Contract
