"""Ports: prebuilt contracts that run on a target in place of our build, under the scenario's names."""
