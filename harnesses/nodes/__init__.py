"""Real nodes: executors that start one on loopback, and deployment to one that is already running."""
