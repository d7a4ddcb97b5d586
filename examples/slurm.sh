#!/bin/sh
# One run as a Slurm job array. Every task gets the same arguments, and finds its own shard:
#
#     sbatch --wait --array=0-7 slurm.sh shards adapter.wasm --data longmemeval_m_cleaned.json
#     longarc-host merge shards/* --out whole
#
# A task that is requeued, or submitted again, carries on where it stopped.
#SBATCH --job-name=longarc
#SBATCH --requeue
set -eu

folder=$1
shift
exec longarc-host run "$@" --shard auto --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --out "$folder/$SLURM_ARRAY_TASK_ID" --resume
