"""Offers the solc tool, which is a JavaScript build, through the command line that forge expects."""

import json
import sys

from proofforge.harnesses.evm.solc import compile_standard_json

if __name__ == "__main__":
    if "--version" in sys.argv:
        print("solc, the solidity compiler commandline interface\nVersion: 0.8.39+commit.00000000")
    else:
        print(json.dumps(compile_standard_json(json.load(sys.stdin))))
