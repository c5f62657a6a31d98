rule report:
    """Write the analysis's tables and its report, with what changed since the previous run."""
    input:
        flagged=flagged_shards,
        drawn=rules.plot.output.drawn,
    output:
        summary=f"{REPORT}/summary.json",
    log:
        "logs/{analysis}.report.{key}-{figures_key}-{report_key}.log",
    threads: 1
    resources:
        mem_mb=whole_analysis_memory,
    run:
        run_report(wildcards, input, output, log)
