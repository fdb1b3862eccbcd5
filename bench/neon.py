"""Gives the NEON kernels' share of a core's peak multiply-adds, by llvm-mca's model of that core.

    python3 neon.py [CORE ...]

Nothing is timed. For each kernel it takes, from a build for arm64, the innermost loop with the most
multiply-adds, and among those the shortest. The peak is the model's rate on independent ones. The model has every load hit the
first-level cache. Needs Go, and llvm-objdump-19 and llvm-mca-19, from Debian's llvm-19.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CORES = ["apple-m1", "neoverse-n1", "neoverse-v1", "neoverse-v2"]
KERNELS = ["addProduct", "dotRows", "addRows", "addPickedRows", "walk", "sparseProduct"]
PACKAGE = "richex/internal/numeric/kernel"
TURNS = 500


def output(*command: str, **options: object) -> str:
    return subprocess.check_output(command, text=True, **options)


def multiply_adds(loop: list[str]) -> int:
    return sum(line.startswith(("fmla", "fmls")) for line in loop)


def main_loop(binary: str, kernel: str) -> list[str]:
    symbol = f"--disassemble-symbols={PACKAGE}.{kernel}NEON.abi0"
    listing = output("llvm-objdump-19", "--no-show-raw-insn", symbol, binary)
    code = {int(at, 16): line for at, line in re.findall(r"^ *([0-9a-f]+):\s+(.*)$", listing, re.MULTILINE)}
    loops, last_end = [], 0
    for end, line in code.items():
        branch = re.match(r"(b\.\w+)\s+0x([0-9a-f]+)", line)
        if branch and (top := int(branch[2], 16)) < end:
            if top > last_end:  # no other loop lies inside
                loops.append(["top:", *(code[at] for at in range(top, end, 4)), f"{branch[1]} top"])
            last_end = end
    return max(loops, key=lambda loop: (multiply_adds(loop), -len(loop)))


def rate(loop: list[str], core: str) -> float:
    """Multiply-add instructions a cycle."""
    report = output("llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={TURNS}", input="\n".join(loop))
    return TURNS * multiply_adds(loop) / int(re.search(r"Total Cycles:\s+(\d+)", report)[1])


def main() -> None:
    cores = sys.argv[1:] or CORES
    with tempfile.TemporaryDirectory() as folder:
        binary = str(Path(folder, "kernel.test"))
        target = os.environ | {"GOOS": "linux", "GOARCH": "arm64"}
        output("go", "test", "-c", "-o", binary, PACKAGE, env=target, cwd=Path(__file__).parent)
        loops = {kernel: main_loop(binary, kernel) for kernel in KERNELS}
    independent = [f"fmla v{i}.2d, v30.2d, v31.2d" for i in range(30)]
    peaks = {core: rate(independent, core) for core in cores}
    print("| Kernel |", " | ".join(cores), "|")
    print("|---" * (len(cores) + 1) + "|")
    print("| Peak, instructions a cycle |", " | ".join(f"{peak:.1f}" for peak in peaks.values()), "|")
    for kernel, loop in loops.items():
        print(f"| `{kernel}` |", " | ".join(f"{rate(loop, core) / peaks[core]:.0%}" for core in cores), "|")


if __name__ == "__main__":
    main()
