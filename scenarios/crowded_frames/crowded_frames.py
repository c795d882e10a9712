"""More live values than any machine has registers or reachable stack slots."""

from proofforge import Contract, u64, u256, view


def weigh(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, g: u64, h: u64, i: u64) -> tuple[u64, u64, u64]:
    return a + 2 * b + 3 * c, d + 2 * e + 3 * f, g + 2 * h + 3 * i


def square_plus(x: u256, y: u256) -> u256:
    return x * x + y


class CrowdedFrames(Contract):
    @view
    def mix(self, a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, g: u64, h: u64, i: u64) -> u64:
        j, k, m = weigh(a, b, c, d, e, f, g, h, i)
        n, p, q = weigh(i, h, g, f, e, d, c, b, a)
        r, s, t = weigh(j, k, m, n, p, q, a, e, i)
        for turn in range(3):
            u, v, w = weigh(r, s, t, j, n, turn, k, p, m)
            r, s, t = v, w, u
        first = a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i
        return first + 10 * j + 11 * k + 12 * m + 13 * n + 14 * p + 15 * q + 16 * r + 17 * s + 18 * t

    @view
    def nested(self, x: u256, y: u256) -> u256:
        """Each result has to outlive further calls of the helper that made it."""
        return square_plus(square_plus(x, y), square_plus(y, x)) - square_plus(x, square_plus(y, y))
