#!/usr/bin/env bash
# Start a one-machine SLURM, run a sharded analysis on it and without it, compare the results, and stop it.
# Needs root, Debian's slurmctld slurmd slurm-client munge iproute2, and the `slurm` extra. PYTHON names the interpreter.
set -euo pipefail
cd "$(dirname "$0")/.."

# In a network namespace of its own, the cluster can be reached by nothing else and can reach nothing.
if [ -z "${ISOLATED:-}" ]; then exec env ISOLATED=1 unshare --net bash benchmarks/slurm.sh; fi
ip link set lo up
# SLURM resolves no address at all unless the machine has one besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

python=$(realpath --no-symlinks "$(command -v "${PYTHON:-.venv/bin/python}")")
dir=$(mktemp -d) host=$(hostname -s)
chmod 755 "$dir"
mkdir "$dir"/{munge,state,spool,bin,local,cluster}
stop() {
    for pid in "$dir"/*.pid; do kill "$(cat "$pid")" || true; done
    sleep 2
    rm -rf "$dir"
}
trap stop EXIT

export SLURM_CONF=$dir/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$dir/munge/socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/controller.pid
SlurmdPidFile=$dir/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF
# The srun inside each job does not inherit SLURM_CONF.
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$dir/bin/srun"
chmod +x "$dir/bin/srun"
export PATH=$dir/bin:$PATH

mungekey --create --keyfile="$dir/munge/key"
munged --force --key-file="$dir/munge/key" --socket="$dir/munge/socket" --pid-file="$dir/munge.pid" \
    --log-file="$dir/munge/log" --seed-file="$dir/munge/seed"
slurmctld
slurmd

"$python" - "$dir" <<'PYTHON'
import sys
from pathlib import Path

from benchmarks.races import mixed
from benchmarks.runs import project

for name in ("local", "cluster"):
    project(Path(sys.argv[1], name), mixed(1500, 8))
PYTHON
echo "shards: 3" >>"$dir/cluster/config.yaml"

"$python" -m exceedance run "$dir/local/config.yaml"
"$python" -m exceedance run "$dir/cluster/config.yaml" --slurm || { tail -n 40 "$dir/cluster/results/.exceedance/snakemake.log"; exit 1; }
jobs=$(squeue --noheader --states=COMPLETED | wc -l)
diff --recursive --exclude=manifest.json --exclude=SHA256SUMS "$dir"/{local,cluster}/results/latest/
[ "$jobs" = 10 ]
echo "SLURM ran $jobs jobs, each shard's baseline and fit as one, and every file is the same as without it."
