from pathlib import Path

from exceedance.storage.atomic import remove

# Each key is a hash of all that the folder's contents depend on, so a path that exists is never stale.
TABLES = "steps/{analysis}.{key}"
FIGURES = "steps/{analysis}.{key}.{figures_key}"
REPORT = "steps/{analysis}.{key}.{figures_key}.{report_key}"


wildcard_constraints:
    analysis=r"[^./]+",
    key=r"\w+",
    figures_key=r"\w+",
    report_key=r"\w+",
    shard=r"\d+",
    shards=r"\d+",


def flagged_shards(wildcards):
    route = PLAN.routes[wildcards.analysis]
    return [
        f"{route.tables}/flag.{shard}of{route.shards}.{ending}"
        for ending in ("arrow", "limits.csv")
        for shard in range(1, route.shards + 1)
    ]


def blocks_among(paths):
    return [path for path in paths if path.endswith(".arrow")]


def whole_analysis_memory(wildcards):
    """Megabytes for a step that sees every series. A shard's steps hold one block at a time."""
    return 1500 + 2 * PLAN.routes[wildcards.analysis].megabytes


def reading_threads(wildcards):
    return min(PLAN.routes[wildcards.analysis].shards, 4)


def run_step(step, wildcards, arguments, log, threads=1):
    ENGINE.run(step, [PLAN.config, wildcards.analysis, *arguments], log, threads)


def run_report(wildcards, input, output, log):
    figures = Path(input.drawn).with_name("figures")
    previous = ["--previous", PLAN.previous] if PLAN.previous else []
    sources = blocks_among(input.flagged)
    folder = emptied(Path(output.summary).parent)
    run_step("report", wildcards, [*sources, figures, folder, *previous], log)


def run_plot(wildcards, input, output, log):
    folder = emptied(Path(output.drawn).with_name("figures"))
    run_step("plot", wildcards, [*blocks_among(input), folder], log)


def emptied(folder):
    """A script never writes over a folder, but a forced rerun must."""
    remove(folder)
    return folder
