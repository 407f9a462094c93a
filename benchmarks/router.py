"""Trains the router on part of a CSV of `text,route` with a header, and scores it on the rest.

OPENBLAS_NUM_THREADS=1 .venv/bin/python benchmarks/router.py examples.csv
"""

import argparse
import csv
import random
import time
from pathlib import Path

import numpy as np

from casewright_intake.embeddings import embedder
from casewright_support.tools import router


def read(path: Path) -> list[tuple[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [(row[0], row[1]) for row in csv.reader(file) if len(row) > 1][1:]


def report(taught: list[tuple[str, str]], held_out: list[tuple[str, str]]) -> None:
    print(f"{len(taught)} taught, {len(held_out)} held out, embeddings: {bool(embedder())}")
    start, processor = time.perf_counter(), time.process_time()
    data = router.train(taught)
    seconds, processor = time.perf_counter() - start, time.process_time() - processor
    print(f"training: {seconds:.1f} s ({processor:.1f} s of CPU), {len(data) / 1e6:.1f} MB")
    classifier = router.OwnRouter.load(data)
    start = time.process_time()
    guesses = [classifier.guess(text) for text, _ in held_out]
    print(f"classifying: {(time.process_time() - start) / len(guesses) * 1000:.1f} ms of CPU each")
    right = np.array([guess.best for guess in guesses]) == [route for _, route in held_out]
    sure = np.array([guess.sure for guess in guesses])
    print(f"right, counting unsure as wrong: {(right & sure).mean():.2%}")
    print(f"right before abstaining: {right.mean():.2%}")
    print(f"unsure: {(~sure).mean():.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--held-out", type=int, help="rows to score (default: 15%%, up to 1500)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    examples = read(options.file)
    random.Random(options.seed).shuffle(examples)
    count = options.held_out or min(len(examples) * 15 // 100, 1500)
    if not 0 < count < len(examples):
        parser.error(f"{len(examples)} rows are too few to teach some and hold some out")
    report(examples[count:], examples[:count])


if __name__ == "__main__":
    main()
