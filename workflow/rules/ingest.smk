rule ingest:
    """Read the input into blocks of tidy observations, and list the rows left out."""
    output:
        temp(f"{TABLES}/ingest.arrow"),
    log:
        "logs/{analysis}.ingest.{key}.log",
    threads: reading_threads
    resources:
        mem_mb=whole_analysis_memory,
    run:
        run_step("ingest", wildcards, output, log, threads)
