"""Times richex beside pandas and scikit-learn on a CSV and a LIBSVM file of about 200 MB.

    python readers.py PATH/TO/richex

richex is timed as a whole `run --dry-run`, which also hashes the data and plans the work.
"""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from peers import timed
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file


def compare(richex: str, data: Path, peer: Callable[[Path], object]) -> None:
    config = data.with_suffix(".yaml")
    config.write_text(f"data: {data.name}\nproblem: squared\nruns: [gradient]\n")
    command = [richex, "run", config, "--dry-run"]
    pairs = [(timed(peer, data)[0], timed(subprocess.check_output, command)[0]) for _ in range(3)]
    theirs, ours = map(min, zip(*pairs))
    ratio = statistics.median(t / o for t, o in pairs)
    size = data.stat().st_size / 1e6
    print(f"{data.name}, {size:.0f} MB: {peer.__name__} {theirs:.2f} s, richex {ours:.2f} s, ratio {ratio:.1f}")


def main(richex: str) -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        table, libsvm = Path(folder, "table.csv"), Path(folder, "sparse.svm")
        pd.DataFrame(rng.standard_normal((200_000, 51))).add_prefix("c").to_csv(table, index=False)
        compare(richex, table, pd.read_csv)
        a = sparse.random_array((160_000, 50_000), density=1e-3, format="csr", rng=rng)
        dump_svmlight_file(a, rng.integers(2, size=a.shape[0]), str(libsvm), zero_based=False)
        compare(richex, libsvm, load_svmlight_file)


if __name__ == "__main__":
    main(sys.argv[1])
