"""Compares `lambda: auto` with grids of lambda, and with methods that do not smooth, at 10,000 passes over the data.

    python anytime.py PATH/TO/richex FOLDER [--smoothing entropic]

FOLDER holds sonar.csv, ionosphere.csv, heart_scale, winequality-red.csv, airquality.csv, a9a and agaricus.txt.train.
The other data comes with scikit-learn. It prints the table of docs/anytime.md.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np
import pandas as pd
from sklearn import datasets

PASSES = 10_000
ORDERS = [1, 2, 3]
BACH = {"lambda": {"from": 2**-18, "to": 2, "points": 96}, "extrapolate": {"orders": ORDERS}}
# With restarts the best lambda can lie below Bach's grid.
FINE = {"lambda": {"from": 2**-26, "to": 2, "points": 136}, "extrapolate": {"orders": ORDERS}}
# A search that pays for all its trajectories does better with few.
COARSE = {"lambda": {"from": 2**-18, "to": 2, "points": 20}, "extrapolate": {"orders": ORDERS, "nodes": "doubling"}}
COARSE_TRAJECTORIES = 23


@dataclass
class Problem:
    name: str
    a: np.ndarray
    b: np.ndarray
    loss: str
    l1: float = 0
    l2: float = 0

    def __post_init__(self) -> None:
        """Standardises the columns. Labels become ±1, and other targets are centred."""
        a, b = np.asarray(self.a, float), np.asarray(self.b, float)
        a = a[:, a.std(axis=0) > 0]
        self.a = np.ascontiguousarray((a - a.mean(axis=0)) / a.std(axis=0))
        self.b = np.where(b > 0, 1.0, -1.0) if self.loss in ("hinge", "logistic") else b - b.mean()

    def describe(self) -> str:
        penalties = [f"{name} {value:g}" for name, value in (("l1", self.l1), ("l2", self.l2)) if value]
        return ", ".join([self.loss, *penalties])

    def kinked_objective(self, x: np.ndarray) -> float:
        u = self.a @ x
        losses = np.maximum(1 - self.b * u, 0) if self.loss == "hinge" else np.abs(u - self.b)
        return losses.mean() + self.l1 * np.abs(x).sum() + self.l2 / 2 * x @ x

    def dual_box(self) -> tuple[np.ndarray, np.ndarray]:
        """Row i's loss is the largest y·(b − u) for y between these ends."""
        if self.loss == "hinge":
            return np.minimum(self.b, 0), np.maximum(self.b, 0)
        return -np.ones_like(self.b), np.ones_like(self.b)


def problems(folder: Path) -> Iterator[Problem]:
    def labelled(name: str, positive: str) -> tuple:
        table = pd.read_csv(folder / name, header=None)
        return table.iloc[:, :-1], table.iloc[:, -1] == positive

    def libsvm(name: str, rows: slice) -> tuple:
        a, b = datasets.load_svmlight_file(str(folder / name))
        return a[rows].toarray(), b[rows]

    sonar, ionosphere = labelled("sonar.csv", "M"), labelled("ionosphere.csv", "g")
    heart = libsvm("heart_scale", slice(None))
    table = pd.read_csv(folder / "winequality-red.csv", sep=";")
    red_wine = table.iloc[:, :-1], table.iloc[:, -1]
    air = pd.read_csv(folder / "airquality.csv", index_col=0).dropna()
    cancer, diabetes = datasets.load_breast_cancer(return_X_y=True), datasets.load_diabetes(return_X_y=True)
    digits, wine, iris = datasets.load_digits(), datasets.load_wine(), datasets.load_iris()
    pair = np.isin(digits.target, (3, 8))

    yield Problem("sonar", *sonar, "hinge", l2=0.01)
    yield Problem("ionosphere", *ionosphere, "hinge", l2=0.01)
    yield Problem("heart", *heart, "hinge", l2=0.01)
    yield Problem("red wine", *red_wine, "absolute", l2=0.01)
    yield Problem("red wine", *red_wine, "squared", l1=0.02)
    yield Problem("sonar", *sonar, "logistic", l1=0.01)
    yield Problem("heart", *heart, "hinge", l1=0.01)
    yield Problem("air quality", air.drop(columns="Ozone"), air["Ozone"], "absolute", l2=0.01)
    yield Problem("breast cancer", *cancer, "hinge", l2=0.01)
    yield Problem("breast cancer", *cancer, "logistic", l1=0.01)
    yield Problem("diabetes", *diabetes, "squared", l1=1)
    yield Problem("diabetes", *diabetes, "absolute", l2=0.001)
    yield Problem("digits, 3 against 8", digits.data[pair], digits.target[pair] == 3, "hinge", l2=0.01)
    yield Problem("wine, cultivar 2", wine.data, wine.target == 1, "hinge", l2=0.01)
    yield Problem("iris, virginica", iris.data, iris.target == 2, "hinge", l2=0.01)
    yield Problem("a9a, first 2000 rows", *libsvm("a9a", slice(2000)), "hinge", l2=0.01)
    yield Problem("mushrooms, every fourth row", *libsvm("agaricus.txt.train", slice(None, None, 4)), "logistic", l1=0.01)
    yield Problem("ionosphere", *ionosphere, "logistic", l1=0.02)
    yield Problem("red wine", *red_wine, "absolute")
    yield Problem("sonar", *sonar, "hinge", l2=0.001)


@numba.njit
def dual_ascent(a: np.ndarray, b: np.ndarray, low: np.ndarray, high: np.ndarray, l2: float) -> np.ndarray:
    """Dual coordinate ascent (Hsieh and others, 2008), with the rows shuffled for each pass."""
    np.random.seed(0)
    n, d = a.shape
    x, y, squares = np.zeros(d), np.zeros(n), (a * a).sum(axis=1)
    for _ in range(PASSES):
        for i in np.random.permutation(n):
            new = min(max(y[i] + (b[i] - a[i] @ x) * l2 * n / squares[i], low[i]), high[i])
            if new != y[i]:
                x += (new - y[i]) / (l2 * n) * a[i]
                y[i] = new
    return a.T @ y / (l2 * n)


def primal_dual(p: Problem) -> np.ndarray:
    """Chambolle and Pock's method (2011), untuned: its steps suit ‖x‖ near the targets' size and ‖y‖ near √n.

    It restarts from its average every 500 passes, if that is lower in f than its iterate.
    """
    (n, d), (low, high), period = p.a.shape, p.dual_box(), 500
    norm, ratio = np.linalg.norm(p.a, 2) / n, np.abs(p.b).mean() / np.sqrt(n)
    tau, sigma = 0.99 * ratio / norm, 0.99 / (ratio * norm)
    x, y = np.zeros(d), np.zeros(n)
    for _ in range(PASSES // period):
        xs, ys = [], []
        for _ in range(period - 2):  # the comparison takes two passes
            z = x + tau * p.a.T @ y / n
            new = np.sign(z) * np.maximum(np.abs(z) - tau * p.l1, 0) / (1 + tau * p.l2)
            x, y = new, np.clip(y + sigma * (p.b - p.a @ (2 * new - x)) / n, low, high)
            xs.append(x)
            ys.append(y)
        if p.kinked_objective(np.mean(xs, axis=0)) < p.kinked_objective(x):
            x, y = np.mean(xs, axis=0), np.mean(ys, axis=0)
    return x


def run_richex(richex: str, p: Problem, smoothing: str) -> tuple[pd.Series, dict]:
    """Returns the least gap by run, order and k, and the optimum."""
    smoothed = {"smoothing": smoothing}
    runs = [
        {"name": "auto", "method": "accelerated", **smoothed, "lambda": "auto", "extrapolate": {"orders": [1]}},
        {"name": "bach", "method": "accelerated", **smoothed, **BACH},
        {"name": "restarted", "method": "restarted", **smoothed, **FINE},
        {"name": "coarse", "method": "restarted", **smoothed, **COARSE},
    ]
    if p.loss in ("squared", "logistic"):
        runs.append({"name": "proximal", "method": "restarted"})
    config = {
        "data": "data.npz",
        "problem": {"loss": p.loss, "l1": p.l1, "l2": p.l2},
        "checkpoints": sorted(PASSES // share for share in (1, 2, 3, 4, COARSE_TRAJECTORIES)),
        "runs": runs,
    }
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "anytime.json"), Path(folder, "out")
        path.write_text(json.dumps(config))
        np.savez(Path(folder, "data.npz"), X=p.a, y=p.b)
        subprocess.run([richex, "run", path, "--out", out, "--quiet", "--jobs", "1"], check=True)
        gaps = pd.read_csv(out / "curves.csv").groupby(["run", "order", "k"]).gap.min()
        return gaps, json.loads((out / "summary.json").read_text())["optimum"]


def compare(richex: str, p: Problem, smoothing: str) -> list[str]:
    """Returns the problem's row of the table."""
    gaps, optimum = run_richex(richex, p, smoothing)
    orders = [0, *ORDERS]
    row = [
        gaps["auto", 0, PASSES],
        gaps["auto", 1, PASSES],
        min(gaps["bach", m, PASSES] for m in orders),
        min(gaps["restarted", m, PASSES] for m in orders),
        min(gaps["restarted", m, PASSES // (m + 1)] for m in orders),
        min(gaps["coarse", m, PASSES // COARSE_TRAJECTORIES] for m in orders),
    ]
    if "proximal" in gaps:
        row += [gaps["proximal", 0, PASSES], np.nan]
    else:
        dual = p.kinked_objective(dual_ascent(p.a, p.b, *p.dual_box(), p.l2)) if p.l2 else np.nan
        row += [dual - optimum["value"], p.kinked_objective(primal_dual(p)) - optimum["value"]]

    def cell(gap: float) -> str:
        if np.isnan(gap):
            return ""
        return "floor" if gap <= optimum["floor"] else f"{gap:.0e}".replace("e-0", "e-")

    return [p.name, p.describe(), *map(cell, row)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("richex")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--smoothing", default="quadratic")
    args = parser.parse_args()
    for p in problems(args.folder):
        print("|", " | ".join(compare(args.richex, p, args.smoothing)), "|", flush=True)


if __name__ == "__main__":
    main()
