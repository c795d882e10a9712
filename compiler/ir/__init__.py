"""The portable IR: its nodes, forms, analyses and meaning."""
