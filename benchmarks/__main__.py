"""Run the races, or those named: python -m benchmarks [farrington ...]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Times
from exceedance.core.threads import use_one_thread


def row(name, times, target):
    """Where there is a plain loop, the target is against that."""
    ratio = (times.plain or times.peer) / times.ours
    against_plain = f"{ratio:,.2f}" if times.plain else ""
    missed = ", missed" if ratio < target else ""
    seconds = f"{times.peer:.3g} | {times.ours:.3g}"
    return f"| {name} | {seconds} | {times.peer / times.ours:,.2f} | {against_plain} | {target:.4g}{missed} |"


def main():
    # Before NumPy is loaded, so that both sides get one core.
    use_one_thread()
    from benchmarks import races, runs

    print("| Race | Peer, s | Ours, s | Ratio | Against the plain loop | Target |\n|---|---|---|---|---|---|")
    for race, target in (races.RACES | runs.RACES).items():
        if race.__name__ in (sys.argv[1:] or [race.__name__]):
            try:
                with TemporaryDirectory() as folder:
                    print(row(race.__name__, Times(*race(Path(folder))), target), flush=True)
            except FileNotFoundError as error:
                print(f"| {race.__name__} | skipped, as its R peer is missing: {error} |")


if __name__ == "__main__":
    main()
