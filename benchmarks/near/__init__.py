"""Our NEAR builds beside the same contracts written with near-sdk."""
