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


rule tabulate:
    """Write one shard's lines of limits.csv. With one shard, the report writes them itself."""
    input:
        rules.flag.output,
    output:
        temp(f"{STEPS}/flag.{{shard}}.limits.csv"),
    log:
        f"{LOGS}.tabulate.{{shard}}.log",
    conda:
        environment
    resources:
        mem_mb=1500,
    params:
        script=python("scripts/tabulate.py"),
    shell:
        "{params.script} {input:q} {output:q} >{log:q} 2>&1"
