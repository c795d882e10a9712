"""How long each corpus contract with claims takes to verify: `python -m benchmarks.verification`."""

from benchmarks.speed.commands import measure

CONTRACTS = ("token", "roles", "vesting", "staking", "pool")


def main() -> None:
    print("| `proofforge verify` | result | seconds | peak MB |\n|---|---|--:|--:|")
    for name in CONTRACTS:
        run = measure("proofforge", "verify", f"scenarios/{name}/{name}.py")
        result = run.output.splitlines()[-1].partition(": ")[2]
        print(f"| {name} | {result} | {run.seconds:.2f} | {max(run.megabytes, default=0):.0f} |")


if __name__ == "__main__":
    main()
