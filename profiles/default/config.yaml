# Snakemake reads this by itself, unless --workflow-profile names another.
# The workflow takes a lock of its own, which a killed run cannot leave behind.
nolock: true
rerun-incomplete: true
# The two rules that write settings need no process of their own.
force-use-threads: true
scheduler: greedy
show-failed-logs: true
