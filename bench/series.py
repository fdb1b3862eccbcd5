"""Digits gained over the last term by richex and by mpmath, on the series and step tables of docs/accuracy.md.

Usage, from the repository's root: python bench/series.py bin/richex [--tuning] [--each]

Both get the same float64 terms, and mpmath works on them with 60 digits. Its Levin, Shanks, rho and Neville
transforms each run on every prefix of the terms, since rounding ruins them on long ones. The peer's answer
is the one of all those with the least error estimate, which is the change over the last two prefixes.
mpmath has no rho or Neville for arbitrary nodes, so those two are written here in its arithmetic.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mpmath as mp

mp.mp.dps = 60
LONGEST_PREFIX = 50

Numbers = list[mp.mpf]


def calibration_cases() -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.json")
        test = ["go", "test", "./internal/extrap/diagnosis", "-run", "SaveOutsideCases", "-args", "-save", path]
        subprocess.run(test, check=True, capture_output=True)
        return json.loads(path.read_text())


def richex(binary: str, case: dict) -> float:
    """Its limit, or the last term where it gives none."""
    flags = ["--index", "1", "--to", "zero" if case["ToZero"] else "infinity"]
    text = "".join(f"{float(index)!r},{float(term[0])!r}\n" for index, term in zip(case["Indices"], case["Terms"]))
    done = subprocess.run([binary, "extrapolate", "--json", *flags], input=text, text=True, capture_output=True)
    return (json.loads(done.stdout)["limit"] or case["Terms"][-1])[0]


def levin(terms: Numbers, variant: str) -> Iterator[mp.mpf]:
    transform = mp.levin(method="levin", variant=variant)
    for term in terms:
        yield transform.step_psum(term)[0]


def shanks(terms: Numbers) -> Iterator[mp.mpf]:
    for row in mp.shanks(terms)[1:]:
        yield row[-1] if len(row) % 2 == 0 else row[-2]


def rho(terms: Numbers, steps: Numbers) -> Iterator[mp.mpf]:
    row: Numbers = []
    for i, term in enumerate(terms):
        new = [term]
        for j, old in enumerate(row):
            new.append((row[j - 1] if j else 0) + (1 / steps[i] - 1 / steps[i - j - 1]) / (new[j] - old))
        row = new
        yield row[i - i % 2]


def neville(terms: Numbers, steps: Numbers) -> Iterator[mp.mpf]:
    row: Numbers = []
    for i, term in enumerate(terms):
        new = [term]
        for j, old in enumerate(row):
            new.append(new[j] + (new[j] - old) / (steps[i - j - 1] / steps[i] - 1))
        row = new
        yield row[-1]


def peer(case: dict) -> mp.mpf:
    terms = [mp.mpf(term[0]) for term in case["Terms"][:LONGEST_PREFIX]]
    steps = [mp.mpf(index) if case["ToZero"] else 1 / mp.mpf(index) for index in case["Indices"]]
    squares = [step**2 for step in steps]
    transforms = [levin(terms, "u"), levin(terms, "t"), shanks(terms), rho(terms, steps), neville(terms, steps)]
    if case["ToZero"]:
        transforms += [rho(terms, squares), neville(terms, squares)]
    best = (mp.inf, terms[-1])
    for transform in transforms:
        seen: Numbers = []
        try:
            for estimate in transform:
                if len(seen) >= 2:
                    best = min(best, (max(abs(estimate - seen[-1]), abs(estimate - seen[-2])), estimate))
                seen.append(estimate)
        except (ZeroDivisionError, ValueError):  # two terms are equal
            pass
    return best[1]


def digits_gained(case: dict, estimate: mp.mpf | float) -> float:
    """An estimate is credited with no more than the limit is known to."""
    limit = case["Limit"][0]
    floor = 1e-15 * (abs(limit) or 1)
    return float(mp.log10(max(abs(case["Terms"][-1][0] - limit), floor) / max(abs(estimate - limit), floor)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--tuning", action="store_true", help="use the tuning half, not the held-out one")
    parser.add_argument("--each", action="store_true", help="also print each case")
    args = parser.parse_args()
    cases = [case for case in calibration_cases() if case["HeldOut"] != args.tuning]
    print("| Kind | Cases | richex | mpmath | mpmath 2 digits ahead | richex 2 digits ahead |\n" + "|---" * 6 + "|")
    for kind in ["series", "tables"]:
        ours, theirs = [], []
        for case in (case for case in cases if case["Kind"] == kind):
            ours.append(digits_gained(case, richex(args.binary, case)))
            theirs.append(digits_gained(case, peer(case)))
            if args.each:
                print(f"{case['Name']}\t{len(case['Terms'])}\t{ours[-1]:.1f}\t{theirs[-1]:.1f}")
        behind = statistics.mean(b >= a + 2 for a, b in zip(ours, theirs))
        ahead = statistics.mean(a >= b + 2 for a, b in zip(ours, theirs))
        medians = f"{statistics.median(ours):.1f} | {statistics.median(theirs):.1f}"
        print(f"| {kind} | {len(ours)} | {medians} | {behind:.1%} | {ahead:.1%} |")


if __name__ == "__main__":
    main()
