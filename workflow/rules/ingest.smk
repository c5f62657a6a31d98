rule ingest:
    """Read the input into blocks of tidy observations, and list the rows left out."""
    input:
        settings=settings_of,
        data=data_of,
    output:
        temp(f"{STEPS}/ingest.arrow"),
    log:
        f"{LOGS}.ingest.log",
    conda:
        environment
    threads: threads_for_reading
    resources:
        mem_mb=memory_for_every_series,
    params:
        script=python("scripts/ingest.py"),
        store=lambda wildcards, input: os.path.dirname(input.data[0]),
        sheets=lambda wildcards: f"{WORK}/{SHEETS}",
    shell:
        "{params.script} {input.settings:q} {wildcards.analysis:q} {output:q}"
        " --store {params.store:q} --sheets {params.sheets:q} >{log:q} 2>&1"
