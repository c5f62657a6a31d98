rule publish:
    """Archive the run and make it the latest, each by one rename."""
    input:
        config=rules.whole_config.output,
        reports=expand(f"{STEPS}/report", analysis=ANALYSES),
        limits=expand(f"{STEPS}/limits.csv", analysis=LARGE),
        data=[f"{WORK}/inputs/{digest}" for digest in PLAN.sources],
        # Asked for here too, since Snakemake makes no missing input of a file that exists.
        settings=[
            f"{WORK}/steps/{name}/settings.{each.key}.yaml"
            for name, each in PLAN.analyses.items()
        ],
    output:
        touch(f"{WORK}/{engine.receipt(PLAN, WORK)}"),
    log:
        f"{WORK}/logs/run.publish.log",
    localrule: True
    conda:
        environment
    params:
        script=python("scripts/publish.py"),
        results=lambda wildcards: PLAN.output,
        key=PLAN.key,
        previous=previous_run,
        store=lambda wildcards: f"{WORK}/inputs",
    shell:
        "{params.script} {input.config:q} {params.results:q} {input.reports:q} --limits {input.limits:q}"
        " --key {params.key} {params.previous:q} --store {params.store:q} >{log:q} 2>&1"


rule fresh:
    """Fail where the data is older than `max_age_days`. A module has no `onsuccess` in which to do so."""
    input:
        rules.publish.output,
    output:
        touch(f"{WORK}/fresh.{engine.receipt(PLAN, WORK)}"),
    log:
        f"{WORK}/logs/run.fresh.log",
    localrule: True
    run:
        outcome.check_fresh(PLAN)


# The archive must outlive --delete-all-output, so no rule then claims its files.
if not internals.is_deleting_outputs():

    rule latest:
        """Let another rule take a published file as its input. `update` keeps Snakemake from deleting it first."""
        input:
            lambda wildcards: engine.checked_use(
                workflow, wildcards.file, rules.fresh.output
            ),
        output:
            update(f"{engine.results_folder(PLAN)}/latest/{{file}}"),
        log:
            f"{WORK}/logs/latest/{{file}}.log",
        wildcard_constraints:
            file=".+",
        localrule: True
        conda:
            environment
        shell:
            "test -e {output:q}"
