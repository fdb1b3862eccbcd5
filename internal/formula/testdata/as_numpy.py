"""Runs methods as NumPy. Reads {constants, x0, steps, inputs, methods} as JSON, and writes each method's x for each input."""

import ast
import json
import sys

import numpy as np

SAME = "maximum minimum abs sign sqrt exp log log1p tanh sin cos clip where dot outer diag sum mean argmax argmin ravel reshape zeros ones eye arange linspace pi"
FUNCTIONS = {name: getattr(np, name) for name in SAME.split()} | {
    "array": lambda items: np.array(items, float),
    "norm": np.linalg.norm,
    "sigmoid": lambda a: 1 / (1 + np.exp(-a)),
    "softplus": lambda a: np.logaddexp(0, a),
    "logsumexp": lambda a, axis=None: np.log(np.sum(np.exp(a), axis)),
    "max": lambda a, b=None, axis=None: np.max(a, axis) if b is None else np.maximum(a, b),
    "min": lambda a, b=None, axis=None: np.min(a, axis) if b is None else np.minimum(a, b),
}


class ListsAreArrays(ast.NodeTransformer):
    def visit_List(self, node: ast.List) -> ast.Call:
        return ast.Call(ast.Name("array"), [self.generic_visit(node)], [])


def compiled(text: str) -> object:
    """A name holds a value, and never a view of another."""
    lines = ListsAreArrays().visit(ast.parse(text.replace("^", "**"))).body
    return compile("\n".join(f"{ast.unparse(line.targets[0])} = 1*({ast.unparse(line.value)})" for line in lines), "", "exec")


def last_iterates(job: dict, method: dict) -> list[list[float]]:
    start, update, iterates = compiled(method["Start"]), compiled(method["Update"]), []
    for step in job["inputs"]:
        names = FUNCTIONS | {name: np.array(value) for name, value in job["constants"].items()}
        names |= {"x": np.array(job["x0"]), "step": step, "k": 0}
        exec(start, names)
        for names["k"] in range(1, job["steps"] + 1):
            exec(update, names)
        iterates.append(names["x"].tolist())
    return iterates


task = json.load(sys.stdin)
json.dump([last_iterates(task, method) for method in task["methods"]], sys.stdout)
