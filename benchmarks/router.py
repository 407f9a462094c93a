"""Trains the router on part of a CSV of `text,route` with a header, and scores it on the rest.

OPENBLAS_NUM_THREADS=1 .venv/bin/python benchmarks/router.py examples.csv
"""

import argparse
import csv
import random
import time
from pathlib import Path

import numpy as np

from casewright_intake import routing
from casewright_intake.embeddings import embedder


def read(path: Path) -> list[tuple[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [(row[0], row[1]) for row in csv.reader(file) if len(row) > 1][1:]


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum((confidence * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def report(taught: list[tuple[str, str]], held_out: list[tuple[str, str]]) -> None:
    print(f"{len(taught)} taught, {len(held_out)} held out, embeddings: {bool(embedder())}")
    start, processor = time.perf_counter(), time.process_time()
    data = routing.train(taught)
    seconds, processor = time.perf_counter() - start, time.process_time() - processor
    print(f"training: {seconds:.1f} s ({processor:.1f} s of CPU), {len(data) / 1e6:.1f} MB")
    classifier = routing.Classifier.load(data)
    start = time.process_time()
    guesses = [classifier.classify(text) for text, _ in held_out]
    print(f"classifying: {(time.process_time() - start) / len(guesses) * 1000:.1f} ms of CPU each")
    right = np.array([guess.best for guess in guesses]) == [route for _, route in held_out]
    sure = np.array([guess.label is not None for guess in guesses])
    error = calibration_error(np.array([guess.confidence for guess in guesses]), right)
    print(f"right, counting unsure as wrong: {(right & sure).mean():.2%}")
    print(f"right before abstaining: {right.mean():.2%}")
    print(f"unsure: {(~sure).mean():.2%}")
    print(f"calibration error: {error:.2%}")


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
