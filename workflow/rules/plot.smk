rule plot:
    """Draw the figures."""
    input:
        settings=settings_of,
        tables=every_shard("flag.{}.arrow"),
    output:
        directory(f"{STEPS}/figures"),
    log:
        f"{LOGS}.plot.log",
    conda:
        environment
    resources:
        mem_mb=memory_for_every_series,
    params:
        script=python("scripts/plot.py"),
    shell:
        "{params.script} {input.settings:q} {wildcards.analysis:q} {input.tables:q} {output:q}"
        " >{log:q} 2>&1"
