"""Whole runs at growing sizes, and how quickly their pages answer: python -m benchmarks.scale 1000 10000 100000"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from playwright.sync_api import sync_playwright
from pyarrow import csv

from benchmarks.races import mixed
from benchmarks.runs import project
from exceedance.report import pdf

PIECE = 1000
YEARS = 10


def write_deaths(series, folder):
    frame = mixed(PIECE, YEARS)
    project(folder, frame[:0])
    with (folder / "deaths.csv").open("ab") as file:
        for piece in range(series // PIECE):
            rows = frame.assign(series=f"R{piece}-" + frame["series"], date=pa.array(frame["date"]).cast(pa.date32()))
            csv.write_csv(pa.table(rows), file, csv.WriteOptions(include_header=False, quoting_style="none"))


def run(folder):
    """The wall time, the most memory that any one process held, and the most disk beyond what is kept, both in GB.

    Linux counts a process's mapped files as its memory.
    """
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "exceedance", "run", "--cores", "2"],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    most_disk = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        most_disk = max(most_disk, disk(folder / "results"))
        time.sleep(0.5)
    _, status, usage = ended
    assert status == 0
    spent = time.perf_counter() - started
    return spent, usage.ru_maxrss * 1024 / 1e9, most_disk - disk(folder / "results/runs", folder / "results/inputs")


def disk(*folders):
    """In GB. A file with several names counts once."""
    printed = subprocess.run(["du", "-skc", *folders], capture_output=True, text=True).stdout
    return int(printed.split()[-2]) * 1024 / 1e9


def browse(page_file):
    """Milliseconds to open the page, and to filter its list: the least of three tries."""
    search = """() => { const box = document.getElementById("search"), started = performance.now();
        box.value = "s12"; box.oninput(); document.body.offsetHeight; return performance.now() - started; }"""
    tries = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=pdf.browser(), args=pdf.flags())
        for _ in range(3):
            page = browser.new_page(offline=True)
            page.goto(page_file.as_uri())
            opened = page.wait_for_function("document.querySelector('#list td') && performance.now()").json_value()
            tries.append((opened, page.evaluate(search)))
    return tuple(map(min, zip(*tries, strict=True)))


def main():
    print(
        "| Series | First run, s | Next week's, s | Largest process, GB | Working disk, GB | report.html, MB | "
        "Opens, ms | Filters, ms |\n|---|---|---|---|---|---|---|---|"
    )
    for series in map(int, sys.argv[1:]):
        with TemporaryDirectory() as name:
            write_deaths(series, folder := Path(name))
            first = run(folder)
            page = folder / "results/latest/deaths/report.html"
            with (folder / "deaths.csv").open("a") as file:
                file.writelines(f"R{each // PIECE}-S{each % PIECE},2019-12-30,20\n" for each in range(series))
            second = run(folder)
            (opens, filters) = browse(page)
            print(
                f"| {series:,} | {first[0]:.0f} | {second[0]:.0f} | {max(first[1], second[1]):.1f} "
                f"| {max(first[2], second[2]):.1f} | {page.stat().st_size / 1e6:.1f} | {opens:.0f} | {filters:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
