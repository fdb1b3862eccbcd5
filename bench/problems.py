"""Times problems that are written as formulas beside the loop that a researcher would compile.

    python problems.py PATH/TO/richex [WORKLOAD ...] [--seed S] [--scale X]

The method is that of peers.py. In the peers too, a repeat's trajectories share their draws.
Where there are draws, the two sides' mean distances must agree within 10%; otherwise their objectives to 1e-7.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import jax
import jax.numpy as jnp
import numba
import numpy as np
import peers

jax.config.update("jax_enable_x64", True)

Array = np.ndarray
REPEATS = 48
STEPS = np.linspace(0.05, 0.35, 7)
GRID = 32


@dataclass
class Workload:
    config: dict
    peer: Callable[[int], float]  # gives the mean of `column` over all trajectories
    column: str
    files: dict[str, Array]


@numba.njit(fastmath=True, parallel=True)
def _langevin(precision: Array, steps: Array, iterations: int) -> Array:
    d = len(precision)
    means = np.zeros((REPEATS, len(steps), d))
    for repeat in numba.prange(REPEATS):
        y, total, noise = np.zeros((len(steps), d)), np.zeros((len(steps), d)), np.zeros(d)
        keep, spread = 1 - np.outer(steps, precision), np.sqrt(2 * steps)
        for _ in range(iterations):
            for j in range(d):
                noise[j] = np.random.standard_normal()
            for t in range(len(steps)):
                for j in range(d):
                    total[t, j] += y[t, j] ** 2
                    y[t, j] = keep[t, j] * y[t, j] + spread[t] * noise[j]
        means[repeat] = total / iterations
    return means


@numba.njit(fastmath=True, parallel=True)
def _td(cumulative: Array, reward: Array, features: Array, steps: Array, iterations: int) -> Array:
    states, d = features.shape
    means = np.zeros((REPEATS, len(steps), d))
    for repeat in numba.prange(REPEATS):
        x, total, error, s = np.zeros((d, len(steps))), np.zeros((d, len(steps))), np.zeros(len(steps)), 0
        for _ in range(iterations):
            u, t = np.random.random(), 0
            for state in range(states - 1):
                t += cumulative[s, state] <= u
            error[:] = reward[s]
            for j in range(d):
                weight = 0.9 * features[t, j] - features[s, j]
                for i in range(len(steps)):
                    error[i] += weight * x[j, i]
            for j in range(d):
                for i in range(len(steps)):
                    total[j, i] += x[j, i]
                    x[j, i] += steps[i] * error[i] * features[s, j]
            s = t
        means[repeat] = total.T / iterations
    return means


def sampled(problem: dict, run: dict, iterations: int, means: Callable[[int], Array], solution: Array) -> Workload:
    config = {"problem": problem | {"solution": solution.tolist()}, "iterations": iterations, "repeats": REPEATS}
    config["runs"] = [run | {"step": STEPS.tolist(), "average": True}]
    return Workload(config, lambda k: float(np.linalg.norm(means(k) - solution, axis=2).mean()), "distance", {})


def langevin(rng: np.random.Generator, scale: float) -> Workload:
    precision = rng.uniform(0.5, 2, round(15 * scale))
    problem = {"define": f"precision = {precision.tolist()}", "start": "0*precision"}
    run = {"start": "y = x", "update": "y = y - step*precision*y + sqrt(2*step)*randn(%d)\nx = y^2" % len(precision)}
    return sampled(problem, run, round(400_000 / scale), lambda k: _langevin(precision, STEPS, k), 1 / precision)


def td(rng: np.random.Generator, scale: float) -> Workload:
    states, d = round(8 * scale), round(4 * scale)
    chain = 0.7 * np.eye(states) + 0.3 * rng.dirichlet(np.ones(states), states)
    reward, features = rng.standard_normal(states), rng.standard_normal((states, d)) / np.sqrt(d)
    weighted = features.T * np.linalg.solve(np.eye(states) - chain.T + 1, np.ones(states))
    solution = np.linalg.solve(weighted @ (features - 0.9 * chain @ features), weighted @ reward)
    problem = {"define": f"P = {chain.tolist()}\nreward = {reward.tolist()}\nPhi = {features.tolist()}", "start": f"zeros({d})"}
    run = {"update": "t = choice(P[s])\nx = x + step*(reward[s] + dot(0.9*Phi[t] - Phi[s], x))*Phi[s]\ns = t"}
    return sampled(problem, run, 1_000_000, lambda k: _td(chain.cumsum(1), reward, features, STEPS, k), solution)


def descent(config: dict, f: Callable, start: Array, steps: Array, files: dict[str, Array]) -> Workload:
    """The peer is gradient descent by jax.grad, on all the steps at once."""

    @jax.jit
    def run(iterations: int) -> jax.Array:
        gradient = jax.vmap(jax.grad(f))
        x = jax.lax.fori_loop(0, iterations, lambda _, x: x - steps[:, None] * gradient(x), jnp.tile(start, (GRID, 1)))
        return jax.vmap(f)(x).mean()

    config["runs"] = [{"method": "gradient", "step": steps.tolist()}]
    return Workload(config, lambda k: float(run(k)), "objective", files)


def poisson(rng: np.random.Generator, scale: float) -> Workload:
    n, d = round(1200 * scale), round(40 * scale)
    a = rng.standard_normal((n, d)) / np.sqrt(d)
    b = rng.poisson(np.exp(a @ rng.standard_normal(d))).astype(float)
    config = {"data": "data.npy", "problem": {"objective": "u = A@x\nmean(exp(u) - b*u)"}, "iterations": round(20_000 / scale**2)}
    steps = np.geomspace(1e-3, 1, GRID)
    return descent(config, lambda x: jnp.mean(jnp.exp(a @ x) - b * (a @ x)), np.zeros(d), steps, {"data.npy": np.c_[a, b]})


def huber(rng: np.random.Generator, scale: float) -> Workload:
    n, d = round(1200 * scale), round(40 * scale)
    a = rng.standard_normal((n, d)) / np.sqrt(d)
    b = a @ rng.standard_normal(d) + rng.standard_t(2, n)
    objective = "r = A@x - b\nmean(where(abs(r) < 1, r^2/2, abs(r) - 0.5))"
    config = {"data": "data.npy", "problem": {"objective": objective}, "iterations": round(20_000 / scale**2)}

    def f(x: jax.Array) -> jax.Array:
        r = a @ x - b
        return jnp.mean(jnp.where(jnp.abs(r) < 1, r**2 / 2, jnp.abs(r) - 0.5))

    return descent(config, f, np.zeros(d), np.geomspace(1e-3, 1, GRID), {"data.npy": np.c_[a, b]})


def rosenbrock(rng: np.random.Generator, scale: float) -> Workload:
    start = rng.uniform(-0.2, 0.2, round(150 * scale))
    problem = {"objective": "sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)", "start": start.tolist(), "solution": 1}
    config, steps = {"problem": problem, "iterations": round(500_000 / scale)}, np.geomspace(1e-6, 1e-4, GRID)
    return descent(config, lambda x: jnp.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2), start, steps, {})


WORKLOADS = {"langevin": langevin, "td": td, "poisson": poisson, "huber": huber, "rosenbrock": rosenbrock}


def compare(name: str, args: argparse.Namespace, folder: Path) -> None:
    work = WORKLOADS[name](np.random.default_rng(args.seed), args.scale)
    iterations = work.config["iterations"]
    for file, array in work.files.items():
        np.save(folder / file, array)
    (folder / "bench.yaml").write_text(json.dumps(work.config | {"checkpoints": 20}))
    command = [args.richex, "run", str(folder / "bench.yaml"), "--out", str(folder / "out"), "--quiet", "--force"]
    work.peer(2)  # compiles
    pairs = [(peers.timed(work.peer, iterations), peers.timed(subprocess.check_call, command)[0]) for _ in range(3)]
    with (folder / "out" / "curves.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if (row["estimator"], row["k"]) == ("plain", str(iterations))]
    ours, theirs = statistics.mean(float(row[work.column]) for row in rows), pairs[0][0][1]
    if not abs(ours - theirs) <= (0.1 if work.column == "distance" else 1e-7) * abs(theirs):
        sys.exit(f"{name}: richex ends at {ours!r}, the peer at {theirs!r}")
    ratio = statistics.median(peer / own for (peer, _), own in pairs)
    print(f"{name:12} peer {pairs[1][0][0]:6.2f} s   richex {pairs[1][1]:6.2f} s   ratio {ratio:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("richex")
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1)
    args = parser.parse_args()
    for name in args.workloads:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, args, Path(folder))


if __name__ == "__main__":
    main()
