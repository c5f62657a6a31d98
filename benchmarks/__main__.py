"""Run the races, or those named: python -m benchmarks [farrington ...]"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from exceedance.runs.workers import ONE_THREAD


def main():
    # Before NumPy is loaded, so that both sides get one core.
    os.environ.update(ONE_THREAD)
    from benchmarks.races import RACES

    print("| Race | Peer, s | Ours, s | Ratio | Target |\n|---|---|---|---|---|")
    for race, target in RACES.items():
        if race.__name__ in (sys.argv[1:] or [race.__name__]):
            try:
                with TemporaryDirectory() as folder:
                    peer, ours = race(Path(folder))
            except FileNotFoundError as error:
                print(f"| {race.__name__} | skipped, as its R peer is missing: {error} |")
                continue
            missed = ", missed" * (peer / ours < target)
            print(
                f"| {race.__name__} | {peer:.3g} | {ours:.3g} | {peer / ours:,.2f} | {target:.4g}{missed} |", flush=True
            )


if __name__ == "__main__":
    main()
