"""Times richex's certified optimum beside the fastest solver of scikit-learn, which includes LIBLINEAR.

    python optimum.py PATH/TO/richex [WORKLOAD ...] [--seed S] [--scale X] [--need RATIO] [--tol TOL] [--highs]

A workload is DATA/LOSS/PENALTY, with /intercept if it has one. Without any, those in WORKLOADS run.
The loss "ordinal" is max-margin with ordinal costs.
richex's time is times.optimum in summary.json. A peer's is that of `fit`, on data in its preferred layout.
A peer counts only if it ends within 1e-10 of f*, relative, and none may end below f* by more than the floor.
Newton's methods run at tol 1e-10, and the others at the loosest tol that will do.
With --tol, every peer runs at that tol and counts wherever it ends. Use it for table/max-margin/l2 and
large/max-margin/l2, on which LIBLINEAR would otherwise take very long.
--highs checks the optimum of each linear program against HiGHS, which takes minutes on a few thousand rows.
--scale multiplies both sides of the data matrix. Needs numpy, scipy and scikit-learn.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy import optimize, sparse
from scipy.special import huber, logsumexp
from sklearn import linear_model, svm
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import dump_svmlight_file

Array = np.ndarray
Matrix = Array | sparse.csr_array
# Rows, columns, entries in a row (0 if dense), and classes for the losses that take several.
SHAPES = {
    "text": (22_000, 45_000, 70, 5),
    "counts": (22_000, 45_000, 70, 5),
    "news": (20_000, 1_300_000, 450, 5),
    "short": (2_000, 6_000, 70, 5),
    "medium": (10_000, 30_000, 70, 5),
    "tags": (3_000, 200, 8, 9),
    "common": (20_000, 4_000, 30, 3),
    "table": (10_000, 200, 0, 10),
    "large": (50_000, 500, 0, 10),
    "raw": (10_000, 60, 0, 8),
    "tall": (200_000, 20, 0, 4),
    "many": (5_000, 100, 0, 40),
    "square": (4_000, 1_500, 0, 3),
}
WORKLOADS = [
    "text/hinge/l2", "counts/hinge/l2", "news/hinge/l2", "text/hinge/l1", "text/absolute/l2", "text/max-margin/l2",
    "text/logistic/l2", "text/logistic/l1", "text/squared/l2", "text/squared/l1",
    "table/softmax/l2/intercept", "raw/softmax/l2/intercept", "tall/softmax/l2/intercept",
    "many/softmax/l2/intercept", "text/softmax/l2/intercept", "square/squared/l2", "square/squared/none",
    "short/hinge/l1/intercept", "short/max-margin/l1/intercept", "medium/hinge/l1/intercept",
    "medium/max-margin/l1/intercept", "tags/ordinal/none/intercept", "common/hinge/none/intercept",
]  # fmt: skip
PENALTIES = {"l2": {"l2": 1e-4}, "l1": {"l1": 1e-4}, "both": {"l1": 1e-4, "l2": 1e-4}, "none": {}}
AGREEMENT = 1e-10
HIGHS_ERROR = 1e-9  # its crossover ends at a vertex, so its value is good to far below its tolerances of 1e-7


@dataclass
class Workload:
    a: Matrix
    b: Array
    loss: str
    intercept: bool
    l1: float = 0
    l2: float = 0

    def objective(self, fitted: BaseEstimator) -> float:
        w, b = fitted.coef_, self.b
        u = np.squeeze(self.a @ w.T + fitted.intercept_)
        if u.ndim > 1:
            true = np.eye(u.shape[1])[b]
            u -= (u * true).sum(1, keepdims=True)
        losses = {
            "squared": lambda: (u - b) ** 2 / 2,
            "absolute": lambda: abs(u - b),
            "huber": lambda: huber(1, u - b),
            "logistic": lambda: np.logaddexp(0, -b * u),
            "hinge": lambda: np.maximum(0, 1 - b * u),
            "softmax": lambda: logsumexp(u, 1),
            "max-margin": lambda: (u + 1 - true).max(1),
        }[self.loss]()
        return float(losses.mean() + self.l1 * abs(w).sum() + self.l2 / 2 * (w**2).sum())

    def peers(self) -> dict[str, list[BaseEstimator]]:
        n, weight, dense = len(self.b), self.l1 + self.l2, not sparse.issparse(self.a)
        common = {"fit_intercept": self.intercept, "max_iter": 100_000, "random_state": 0}
        c = 1 / (n * weight) if weight else np.inf
        # LIBLINEAR would penalise an intercept.
        liblinear = weight > 0 and not self.intercept and not (self.l1 and self.l2)
        dual = {"C": c, **common}
        if self.loss == "squared" and self.l1:
            return ladder("ElasticNet", linear_model.ElasticNet(weight, l1_ratio=self.l1 / weight, **common))
        if self.loss == "squared":
            ridge = partial(linear_model.Ridge, n * self.l2, **common)
            direct = {"cholesky": [ridge(solver="cholesky")]} if dense else {}
            return direct | ladder("lsqr", ridge(solver="lsqr")) | ladder("sparse_cg", ridge(solver="sparse_cg"))
        common |= {"C": c, "l1_ratio": self.l1 / (weight or 1), "max_iter": 300}
        logistic = partial(linear_model.LogisticRegression, **common)
        if self.loss in ("logistic", "softmax"):
            solvers = [] if self.l1 else ["newton-cg"] + ["newton-cholesky"] * dense
            peers = {solver: [logistic(solver=solver, tol=1e-10)] for solver in solvers}
            if liblinear and self.loss == "logistic":
                peers |= ladder("liblinear", logistic(solver="liblinear"))
            return peers
        if self.l1 or not liblinear or self.loss in ("huber", "ordinal"):
            return {}
        if self.loss == "absolute":
            return ladder("liblinear", svm.LinearSVR(**dual | {"max_iter": 2000}))
        classes = "crammer_singer" if self.loss == "max-margin" else "ovr"
        return ladder("liblinear", svm.LinearSVC(loss="hinge", multi_class=classes, **dual))

    def is_linear_program(self) -> bool:
        return self.loss in ("hinge", "absolute", "max-margin", "ordinal") and not self.l2

    def pieces(self) -> tuple[sparse.csr_array, Array]:
        """M and c such that row i's loss is the largest of M·x + c over the rows i, i + n, i + 2n, ..."""
        n, b = len(self.b), self.b
        a = sparse.csr_array(sparse.hstack([sparse.csr_array(self.a), np.ones((n, int(self.intercept)))]))
        if self.loss == "absolute":
            return sparse.vstack([a, -a]), np.r_[-b, b]
        if self.loss == "hinge":
            return sparse.vstack([0 * a, sparse.diags_array(-b) @ a]), np.r_[np.zeros(n), np.ones(n)]
        classes = range(b.max() + 1)
        blocks = [[sparse.diags_array(float(j == k) - (b == j)) @ a for j in classes] for k in classes]
        distances = np.concatenate([abs(b - k) for k in classes])
        return sparse.block_array(blocks), distances if self.loss == "ordinal" else np.sign(distances)

    def highs(self) -> float:
        """f*, from the dual: the most c·p/n with |Mᵀp/n| ≤ l1, over probabilities p on each row's pieces."""
        (m, c), n, columns = self.pieces(), len(self.b), self.a.shape[1] + self.intercept
        reach = np.where(np.arange(m.shape[1]) % columns < self.a.shape[1], n * self.l1, 0)
        sums = sparse.hstack([sparse.eye_array(n)] * (len(c) // n))
        equations = sparse.block_array([[m.T, sparse.eye_array(len(reach))], [sums, None]])
        bounds = [(0, None)] * len(c) + [(-r, r) for r in reach]
        zeros = np.zeros(len(reach))
        result = optimize.linprog(np.r_[-c, zeros], None, None, equations, np.r_[zeros, np.ones(n)], bounds, "highs-ipm")
        return -result.fun / n


def ladder(name: str, peer: BaseEstimator) -> dict[str, list[BaseEstimator]]:
    return {name: [clone(peer).set_params(tol=10.0**-digits) for digits in range(3, 13)]}


def draw(shape: str, rng: np.random.Generator, n: int, d: int, words: int) -> Matrix:
    """Gaussian columns, or words by Zipf's law: as counts, or weighted by tf-idf in rows of norm 1."""
    if not words:
        a = rng.standard_normal((n, d)) / np.sqrt(np.arange(1, d + 1))
        if shape == "raw":  # correlated columns, with offsets and units of their own
            a = (a @ rng.standard_normal((d, d)) + 10 * rng.random(d)) * 10 ** rng.uniform(-1, 1, d)
        return a
    rows = np.repeat(np.arange(n, dtype=np.int32), words)
    columns = (d ** rng.random(len(rows))).astype(np.int32) - 1
    a = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(n, d))
    if shape == "counts":
        a.data /= 8
    else:
        a.data = (1 + np.log(a.data)) * (1 + np.log(n / np.bincount(a.indices)[a.indices]))
        a.data /= np.repeat(sparse.linalg.norm(a, axis=1), np.diff(a.indptr))
    return a[:, : a.indices.max() + 1]


def build(name: str, rng: np.random.Generator, scale: float) -> Workload:
    shape, loss, penalty, *intercept = name.split("/")
    n, d, words, classes = SHAPES[shape]
    n, d = round(n * scale), round(d * scale)
    a = draw(shape, rng, n, d, words)
    score = a @ rng.standard_normal((a.shape[1], classes))
    score = 2 * (score - score.mean(0)) / score.std(0)
    if loss in ("softmax", "max-margin", "ordinal"):
        b = (score + rng.gumbel(size=score.shape)).argmax(1)
    elif loss in ("logistic", "hinge"):
        b = np.sign(score[:, 0] + rng.logistic(size=n))
    else:
        b = score[:, 0] / 2 + rng.standard_normal(n) / 2
    return Workload(a, b, loss, bool(intercept), **PENALTIES[penalty])


def write_config(work: Workload, folder: Path) -> Path:
    data = folder / ("data.svm" if sparse.issparse(work.a) else "data.npy")
    if sparse.issparse(work.a):
        dump_svmlight_file(work.a, work.b, str(data), zero_based=False)
    else:
        np.save(data, np.c_[work.a, work.b])
    problem = {"loss": work.loss, "l1": work.l1, "l2": work.l2} | ({"intercept": True} if work.intercept else {})
    if work.loss == "ordinal":
        problem |= {"loss": "max-margin", "costs": "ordinal"}
    run = {"name": "run", "method": "sgd", "step": "0.1/R2"}  # a config needs one
    config = {"data": {"file": data.name}, "problem": problem, "iterations": 1, "runs": [run]}
    path = folder / "bench.yaml"
    path.write_text(json.dumps(config))
    return path


def solve(richex: str, config: Path) -> tuple[float, dict]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out"
        subprocess.check_output([richex, "run", config, "--out", out, "--quiet"], stderr=subprocess.PIPE)
        summary = json.loads((out / "summary.json").read_text())
    return summary["times"]["optimum"], summary["optimum"]


def fit(work: Workload, peer: BaseEstimator, optimum: dict) -> tuple[float, float]:
    """The peer's seconds, and its gap as a share of f*."""
    by_columns = isinstance(peer, linear_model.ElasticNet)
    a = (work.a.tocsc() if sparse.issparse(work.a) else np.asfortranarray(work.a)) if by_columns else work.a
    start = time.perf_counter()
    peer.fit(a, work.b)
    seconds = time.perf_counter() - start
    gap = work.objective(peer) - optimum["value"]
    if gap < -optimum["floor"] - 1e-14:  # the file's digits, and NumPy's own rounding
        sys.exit(f"{peer} ends {-gap:.1e} below richex's optimum {optimum}")
    return seconds, gap / optimum["value"]


def fastest(work: Workload, optimum: dict, tol: float | None) -> tuple[str, BaseEstimator | None, float]:
    best = ("", None, np.inf)
    for name, settings in work.peers().items():
        for peer in settings:
            seconds, gap = fit(work, peer.set_params(tol=tol or peer.tol), optimum)
            if tol or gap <= AGREEMENT:
                label = f"{name} (tol {peer.tol:.0e}, gap {gap:.0e} of f*)"
                best = min(best, (label, peer, seconds), key=lambda trial: trial[2])
                break
    return best


def check_with_highs(name: str, work: Workload, optimum: dict) -> None:
    gap = optimum["value"] - work.highs()
    print(f"{name}: richex ends {gap:.1e} above HiGHS")
    if not -HIGHS_ERROR <= gap <= optimum["floor"] + HIGHS_ERROR:
        sys.exit(f"that is outside the floor of richex's optimum {optimum}")


def compare(name: str, args: argparse.Namespace) -> float:
    work = build(name, np.random.default_rng(args.seed), args.scale)
    with tempfile.TemporaryDirectory() as folder:
        config = write_config(work, Path(folder))
        seconds, optimum = solve(args.richex, config)
        floor = f"floor {optimum['floor'] / optimum['value']:.0e} of f*"
        if args.highs and work.is_linear_program():
            check_with_highs(name, work, optimum)
        peer, estimator, best = fastest(work, optimum, args.tol)
        if estimator is None:
            print(f"{name}: richex {seconds:.3f} s, {floor}; no peer reaches f*", flush=True)
            return np.inf
        ours, theirs = [seconds], [best]
        for _ in range(args.pairs - 1):
            ours.append(solve(args.richex, config)[0])
            theirs.append(fit(work, estimator, optimum)[0])
    ratio = statistics.median(t / o for t, o in zip(theirs, ours))
    print(f"{name}: {peer} {min(theirs):.3f} s, richex {min(ours):.3f} s,", end=" ")
    print(f"{floor}, ratio {ratio:.2f}", flush=True)
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("richex")
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--pairs", type=int, default=3)
    parser.add_argument("--need", type=float, default=0, help="exit 1 below this ratio")
    parser.add_argument("--tol", type=float)
    parser.add_argument("--highs", action="store_true")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # whether a peer has converged is judged by its objective
    return int(min(compare(name, args) for name in args.workloads or WORKLOADS) < args.need)


if __name__ == "__main__":
    sys.exit(main())
