# Needs the `slurm` extra, and a file system that the nodes share. See docs/scale.md.
executor: slurm
jobs: 200
latency-wait: 60
default-resources:
  runtime: 60
# squeue needs no accounting database, and most jobs here end long before the default first check.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 2
