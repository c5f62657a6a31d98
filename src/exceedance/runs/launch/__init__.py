"""Plan a run, start Snakemake on it, and tell its outcome."""
