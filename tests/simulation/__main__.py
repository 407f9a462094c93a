"""`./run simulate`: plays seeds on a private PostgreSQL, and says what happened how often."""

import argparse
import gc
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from casewright_cli.servers.postgres import Postgres
from casewright_cli.servers.process import ServerError
from tests.simulation.guards import GUARDS
from tests.simulation.seeds import simulator


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./run simulate", description="See tests/simulation/README.md."
    )
    parser.add_argument("--seeds", type=int, default=300, help="how many to play (300)")
    parser.add_argument("--first", type=int, default=0, help="the first of them (0)")
    parser.add_argument("--seed", type=int, help="play only this one, and print its trace")
    parser.add_argument("--without", choices=GUARDS, help="remove this guard, to see seeds fail")
    given = parser.parse_args()
    if given.seeds < 1 or given.first < 0 or (given.seed or 0) < 0:
        parser.error("give --seeds of 1 or more, and --first and --seed of 0 or more")
    return given


def main() -> int:
    given = _arguments()
    alone = given.seed is not None
    seeds = [given.seed] if alone else range(given.first, given.first + given.seeds)
    tally, failed = Counter[str](), 0
    with (
        TemporaryDirectory(prefix="casewright-simulation-") as folder,
        Postgres(Path(folder)) as postgres,
        simulator(postgres.url) as play,
        GUARDS[given.without].removed() if given.without else nullcontext(),
    ):
        gc.freeze()
        for done, seed in enumerate(seeds, start=1):
            played = play(seed)
            tally += played.tally
            if alone:
                print(*played.trace, sep="\n")
            if played.violations:
                failed += 1
                print(played.report + (f" --without {given.without}" if given.without else ""))
                sys.stdout.flush()
            if done % 500 == 0:
                print(f"{done:,} played, {failed} failed", file=sys.stderr)
    for what, times in sorted(tally.items()):
        print(f"{times:9,} {what}")
    print(f"{len(seeds) - failed:,} of {len(seeds):,} seeds pass.")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ServerError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
