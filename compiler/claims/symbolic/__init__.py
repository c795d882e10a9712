"""The IR and its claims as formulas over integers and uninterpreted functions.

Soundness rests on one rule: every real run is a model of the formulas. Where they are looser than the
IR, they have more models, so a model counts as a refutation only once `concrete` has confirmed it.
"""
