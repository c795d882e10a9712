"""The TypeScript client: its generator, its templates, and the run-time library that it is given."""
