rule flag:
    """Compare the observations with their limits."""
    input:
        settings=settings_of,
        limits=rules.fit.output.limits,
        # The series of every shard have one budget of false alarms.
        shared=every_shard("fit.{}.shared.arrow"),
    output:
        f"{STEPS}/flag.{{shard}}.arrow",
    log:
        f"{LOGS}.flag.{{shard}}.log",
    conda:
        environment
    resources:
        mem_mb=1500,
    params:
        script=python("scripts/flag.py"),
    shell:
        "{params.script} {input.settings:q} {wildcards.analysis:q} {input.limits:q} {output:q}"
        " --shared {input.shared:q} >{log:q} 2>&1"
