"""Runs every benchmark, each in a process of its own. docs/performance.md holds the results."""

import subprocess
import sys

SUITES = ("evm", "solana", "near", "cosmwasm", "speed", "verification", "bounds", "fuzzing")


def main() -> None:
    failed = []
    for name in sys.argv[1:] or SUITES:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
            failed.append(name)
    sys.exit(f"\nThese did not finish: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
