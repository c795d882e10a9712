"""An issued token on CosmWasm beside cw20-base."""
