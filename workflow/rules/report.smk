rule report:
    """Write the analysis's tables and its report, with what changed since the previous run."""
    input:
        config=rules.whole_config.output,
        settings=settings_of,
        tables=every_shard("flag.{}.arrow"),
        figures=rules.plot.output,
        files=[f"{WORK}/inputs/{digest}" for digest in PLAN.report_inputs],
    output:
        report(
            directory(f"{STEPS}/report"),
            htmlindex="report.html",
            category="{analysis}",
        ),
    log:
        f"{LOGS}.report.log",
    conda:
        environment
    resources:
        mem_mb=memory_for_every_series,
    params:
        script=python("scripts/report.py"),
        previous=previous_run,
        limits=limits_option,
        store=lambda wildcards: f"{WORK}/inputs",
    shell:
        "{params.script} {input.config:q} {wildcards.analysis:q} {input.tables:q} {input.figures:q}"
        " {output:q} {params.previous:q} {params.limits} --store {params.store:q} >{log:q} 2>&1"


rule tabulate:
    """Write a large analysis's limits.csv, while its report is made. A small one's is written with its report."""
    input:
        every_shard("flag.{}.arrow"),
    output:
        f"{STEPS}/limits.csv",
    log:
        f"{LOGS}.tabulate.log",
    conda:
        environment
    resources:
        mem_mb=1500,
    params:
        script=python("scripts/tabulate.py"),
    shell:
        "{params.script} {input:q} {output:q} >{log:q} 2>&1"
