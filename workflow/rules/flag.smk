rule flag:
    """Compare the observations with their limits."""
    input:
        rules.fit.output,
    output:
        blocks=f"{TABLES}/flag.{{shard}}of{{shards}}.arrow",
        lines=f"{TABLES}/flag.{{shard}}of{{shards}}.limits.csv",
    log:
        "logs/{analysis}.flag.{shard}of{shards}-{key}.log",
    group:
        "shard"
    threads: 1
    resources:
        mem_mb=1500,
    run:
        run_step("flag", wildcards, [input, output.blocks], log)
