rule baseline:
    """Give each observation of one shard its role."""
    input:
        settings=settings_of,
        observations=rules.ingest.output,
    output:
        temp(f"{STEPS}/baseline.{{shard}}.arrow"),
    log:
        f"{LOGS}.baseline.{{shard}}.log",
    group:
        "shard"
    conda:
        environment
    resources:
        mem_mb=1500,
    params:
        script=python("scripts/baseline.py"),
        shards=shards_of,
    shell:
        "{params.script} {input.settings:q} {wildcards.analysis:q} {input.observations:q} {output:q}"
        " --shard {wildcards.shard} {params.shards} >{log:q} 2>&1"
