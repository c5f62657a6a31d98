rule fit:
    """Work out the expected values and their limits."""
    input:
        settings=settings_of,
        observations=rules.baseline.output,
    output:
        limits=temp(f"{STEPS}/fit.{{shard}}.arrow"),
        shared=temp(f"{STEPS}/fit.{{shard}}.shared.arrow"),
    log:
        f"{LOGS}.fit.{{shard}}.log",
    group:
        "shard"
    conda:
        environment
    resources:
        mem_mb=1500,
    params:
        script=python("scripts/fit.py"),
    shell:
        "{params.script} {input.settings:q} {wildcards.analysis:q} {input.observations:q} {output.limits:q}"
        " >{log:q} 2>&1"
