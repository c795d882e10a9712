"""From code over unlimited registers and frame slots to sBPF routines."""
