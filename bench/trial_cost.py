#!/usr/bin/env python3
"""Times trials of `create` against a bare program that loads the same libraries and makes the same calls.

Exits 1 if a trial costs more than 1.15 times as much. Build with scripts/test first.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 1.15
BUILD = Path(__file__).resolve().parent.parent / "build"


def seconds(command: list[str], times: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(times):
        subprocess.run(command, check=True)
    return time.perf_counter() - start


def measure(toolkit: str, trials: int, rounds: int, out: Path) -> float:
    """Prints one line, and returns the median ratio. The run's own start-up counts against its trials."""
    run = [str(BUILD / "bin/cublas-repro"), "run", "create", "--quiet", "--toolkit", toolkit, "--out", str(out)]
    seconds(run)  # also warms the page cache
    loaded = json.loads(out.read_text().splitlines()[-1])["toolkit"]
    files = [Path(file["path"]).expanduser() for file in loaded["files"]]
    bare = [str(BUILD / "bench/bare-create")]
    for name in ("libcublasLt.", "libcublas.", "libcudart"):
        bare.append(str(next(file for file in files if file.name.startswith(name))))

    pairs = [(seconds(bare, trials), seconds([*run, "--repeat", str(trials)])) for _ in range(rounds)]
    ratios = [suite / alone for alone, suite in pairs]
    alone_ms, suite_ms = (1000 * statistics.median(side) / trials for side in zip(*pairs, strict=True))
    ratio = statistics.median(ratios)
    print(
        f"cuBLAS {loaded['cublas']:8} bare {alone_ms:6.1f} ms  trial {suite_ms:6.1f} ms  "
        f"ratio {ratio:.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    )
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", nargs="+", help="as for `cublas-repro run --toolkit`")
    parser.add_argument("--trials", type=int, default=20, help="in each round (default 20)")
    parser.add_argument("--rounds", type=int, default=7, help="of each side, interleaved (default 7)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "records.jsonl"
        worst = max(measure(toolkit, options.trials, options.rounds, out) for toolkit in options.toolkit)
    return 0 if worst <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
