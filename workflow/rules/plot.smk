rule plot:
    """Draw the figures."""
    input:
        flagged_shards,
    output:
        drawn=touch(f"{FIGURES}/drawn"),
    log:
        "logs/{analysis}.plot.{key}-{figures_key}.log",
    threads: 1
    resources:
        mem_mb=whole_analysis_memory,
    run:
        run_plot(wildcards, input, output, log)
