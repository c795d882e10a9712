"""What a module must satisfy before any backend sees it."""
