STEPS = f"{WORK}/steps/{{analysis}}"
LOGS = f"{WORK}/logs/{{analysis}}"
ANALYSES = list(PLAN.analyses)
LARGE = [name for name in ANALYSES if PLAN.analyses[name].shards > 1]


wildcard_constraints:
    analysis=r"[^./]+",
    key=r"[0-9a-f]+",
    shard=r"\d+",


def environment(wildcards):
    """Under --sdm conda, the steps run in the environment of this name."""
    return "exceedance" if internals.uses_conda(workflow) else None


def python(script):
    """The command that runs one of the project's scripts."""
    return lambda wildcards: engine.command(workflow, PROJECT / script)


def settings_of(wildcards):
    """The file's name holds its content key, so a change of data, settings or code makes it a new input."""
    key = PLAN.analyses[wildcards.analysis].key
    return f"{WORK}/steps/{wildcards.analysis}/settings.{key}.yaml"


def data_of(wildcards):
    return [
        f"{WORK}/inputs/{digest}" for digest in PLAN.analyses[wildcards.analysis].inputs
    ]


def shards_of(wildcards):
    return PLAN.analyses[wildcards.analysis].shards


def every_shard(name):
    def files(wildcards):
        folder = f"{WORK}/steps/{wildcards.analysis}"
        shards = range(1, shards_of(wildcards) + 1)
        return [f"{folder}/{name.format(shard)}" for shard in shards]

    return files


def limits_option(wildcards):
    return "--no-limits" if wildcards.analysis in LARGE else "--limits"


def previous_run(wildcards):
    return ["--previous", PLAN.previous] if PLAN.previous else []


def memory_for_every_series(wildcards):
    """In megabytes. A shard's steps need less, as they hold one block at a time."""
    return 1500 + 2 * PLAN.analyses[wildcards.analysis].megabytes


def threads_for_reading(wildcards):
    return min(shards_of(wildcards), 4)
