rule fit:
    """Work out the expected values and their limits."""
    input:
        rules.baseline.output,
    output:
        temp(f"{TABLES}/fit.{{shard}}of{{shards}}.arrow"),
    log:
        "logs/{analysis}.fit.{shard}of{shards}-{key}.log",
    group:
        "shard"
    threads: 1
    resources:
        mem_mb=1500,
    run:
        run_step("fit", wildcards, [input, output], log)
