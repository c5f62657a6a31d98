rule baseline:
    """Give each observation of one shard its role."""
    input:
        rules.ingest.output,
    output:
        temp(f"{TABLES}/baseline.{{shard}}of{{shards}}.arrow"),
    log:
        "logs/{analysis}.baseline.{shard}of{shards}-{key}.log",
    group:
        "shard"
    threads: 1
    resources:
        mem_mb=1500,
    run:
        run_step(
            "baseline",
            wildcards,
            [input, output, "--shard", wildcards.shard, wildcards.shards],
            log,
        )
