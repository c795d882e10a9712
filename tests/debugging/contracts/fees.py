from proofforge import u64


def after_fee(amount: u64, fee: u64) -> u64:
    rest = amount - fee
    return min(rest, amount)
