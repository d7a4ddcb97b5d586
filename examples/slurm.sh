#!/bin/sh
# One run, or an experiment, as a Slurm job array.
# Every task gets the same arguments, and finds its own shard:
#
#     sbatch --wait --array=0-7 slurm.sh shards adapter.wasm --data longmemeval_m_cleaned.json
#     longarc-host merge shards/* --out whole
#
#     sbatch --wait --array=0-7 slurm.sh study experiment experiment.toml
#     longarc-host table study
#
# A task that is requeued, or submitted again as with --array=3, carries on where it stopped.
#SBATCH --job-name=longarc
#SBATCH --requeue
set -eu

folder=$1
shift
mkdir -p "$folder"
folder=$(cd "$folder" && pwd)

# The first array decides how the run is divided. A link is made whole or not at all, also over NFS.
ln -s "$SLURM_ARRAY_TASK_MIN $SLURM_ARRAY_TASK_MAX $SLURM_ARRAY_TASK_COUNT ${SLURM_ARRAY_TASK_STEP:-1}" \
    "$folder/.array" 2>/dev/null || true
read -r SLURM_ARRAY_TASK_MIN SLURM_ARRAY_TASK_MAX SLURM_ARRAY_TASK_COUNT SLURM_ARRAY_TASK_STEP <<END
$(readlink "$folder/.array")
END
export SLURM_ARRAY_TASK_STEP

# SQLite cannot share a file between machines, so each shard keeps a recording of its own.
export LONGARC_STATE_DIR="$folder/.state/$SLURM_ARRAY_TASK_ID"
if [ "$1" = experiment ]; then
    exec longarc-host "$@" --shard auto --out "$folder"
fi
exec longarc-host run "$@" --shard auto --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --out "$folder/$SLURM_ARRAY_TASK_ID" --resume
