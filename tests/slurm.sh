#!/bin/sh
# Runs examples/slurm.sh on a real Slurm, and requires the digest of a single run, and a whole table.
#
# The cluster has no authentication, so it listens on loopback alone and ends with this script.
# It needs root, and installs Debian's Slurm if there is none.
set -eu
repository=$(cd "$(dirname "$0")/.." && pwd)
if [ "$(id -u)" != 0 ]; then
    echo "slurm: 0 passed, 0 failed, 1 skipped"
    exit
fi
if ! command -v slurmctld >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        slurmctld slurmd slurm-client >/dev/null
fi

scratch=$(mktemp -d)
daemons=
trap 'kill $daemons 2>/dev/null; wait; rm -rf "$scratch"' EXIT
cargo build --quiet --release --locked --manifest-path "$repository/Cargo.toml"
cd "$scratch"
export PATH="$repository/target/release:$PATH" SLURM_CONF="$scratch/slurm.conf"
node=$(hostname -s)
free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

mkdir state spool
cat >slurm.conf <<END
ClusterName=longarc
SlurmUser=root
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmctldPidFile=$scratch/slurmctld.pid
StateSaveLocation=$scratch/state
SlurmdPort=$(free_port)
SlurmdPidFile=$scratch/slurmd.pid
SlurmdSpoolDir=$scratch/spool
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=all Nodes=ALL Default=YES State=UP
END
for daemon in slurmctld slurmd; do
    $daemon -D >$daemon.log 2>&1 &
    daemons="$daemons $!"
done

tries=60
until [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; do
    tries=$((tries - 1))
    [ $tries -gt 0 ] || { cat ./*.log; exit 1; }
    sleep 1
done

submit() {
    array=$1
    shift
    timeout 300 sbatch --wait --array="$array" "$repository/examples/slurm.sh" "$@" ||
        { cat ./*.log slurm-*.out; exit 1; }
}
submit 1-3 shards bm25 --split test
rm -r shards/3
submit 3 shards bm25 --split test
merged=$(longarc-host merge shards/* --out merged | grep '^Digest')
single=$(longarc-host run bm25 --split test --out single | grep '^Digest')
[ "$merged" = "$single" ] || { echo "merged $merged, single $single"; exit 1; }

submit 0-1 study experiment "$repository/examples/experiment.toml"
results=$(longarc-host table study --format csv | grep -c ',sealed,$')
[ "$results" = 6 ] || { longarc-host table study; exit 1; }
echo "slurm: 2 passed, 0 failed"
