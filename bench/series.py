"""Digits gained over the last term by richex and by mpmath, on the series of docs/extrapolate.md.

Usage: python bench/series.py bin/richex

Both get the same terms, rounded to float64. mpmath works on them with 50 digits, and is given the
number of terms (any prefix) at which it does best, which only someone who knows the limit could choose.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

import mpmath as mp

mp.mp.dps = 50
LONGEST_PREFIX = 60  # beyond it, rounding has long since ruined both of mpmath's methods

Method = Callable[[list[mp.mpf]], mp.mpf]


@dataclass
class Series:
    name: str
    terms: list[float]
    limit: mp.mpf
    steps: list[float] | None = None

    def digits_gained(self, estimate: mp.mpf | float) -> float:
        """An estimate is credited with no more than float64 can hold."""
        miss = max(abs(estimate - self.limit), abs(self.limit) * 2**-53)
        return float(mp.log10(abs(self.terms[-1] - self.limit) / miss))


def partial_sums(count: int, term: Callable[[int], float]) -> list[float]:
    return list(accumulate(term(k) for k in range(1, count + 1)))


def trapezoid(panels: int) -> float:
    values = [mp.exp(mp.mpf(i) / panels) for i in range(panels + 1)]
    return float((sum(values) - (values[0] + values[-1]) / 2) / panels)


def richex(binary: str, series: Series) -> float:
    flags = ["--at", ",".join(map(repr, series.steps)), "--to", "zero"] if series.steps else []
    text = "\n".join(map(repr, series.terms))
    done = subprocess.run([binary, "extrapolate", "--json", *flags], input=text, text=True, capture_output=True, check=True)
    return float(json.loads(done.stdout)["limit"][0])


def richardson(terms: list[mp.mpf]) -> mp.mpf:
    return mp.richardson(terms)[0]


def shanks(terms: list[mp.mpf]) -> mp.mpf:
    """The last entry of the table whose column holds estimates."""
    row = mp.shanks(terms)[-1]
    return row[-1] if len(row) % 2 == 0 else row[-2]


def peer(method: Method, series: Series) -> str:
    def gained(count: int) -> float:
        return series.digits_gained(method([mp.mpf(term) for term in series.terms[:count]]))

    count = len(series.terms)
    best = max(gained(n) for n in range(4, min(count, LONGEST_PREFIX) + 1))
    return f"{gained(count):.1f} ({max(best, gained(count)):.1f})"


def main(binary: str) -> None:
    print("| Series | richex | mpmath `richardson` | mpmath `shanks` |\n|---|---|---|---|")
    for series in [
        Series("1000 sums of 1/k²", partial_sums(1000, lambda k: k**-2), mp.zeta(2)),
        Series("30 sums of Leibniz's series", partial_sums(30, lambda k: (-1) ** (k + 1) / (2 * k - 1)), mp.pi / 4),
        Series("7 halvings of the trapezoid rule on eˣ", [trapezoid(2**j) for j in range(8)], mp.e - 1, [2.0**-j for j in range(8)]),
        Series("1000 sums of k^−1.5", partial_sums(1000, lambda k: k**-1.5), mp.zeta(1.5)),
    ]:
        ours = series.digits_gained(richex(binary, series))
        print(f"| {series.name} | {ours:.1f} | {peer(richardson, series)} | {peer(shanks, series)} |")


if __name__ == "__main__":
    main(sys.argv[1])
