#!/usr/bin/env bash
# cluster.sh: the scripts for shards, with GNU parallel and with a Slurm of one node.
# shellcheck source=installed.bash
source "$(dirname "$0")/installed.bash"

SCRIPT=$(realpath "$0")
PATH=$PATH:/usr/sbin

# nightly SCRIPT: a first night, and a second with a warm cache a broken shader and a deleted one.
nightly() {
    local script=$PREFIX/share/spvmill/$1 latest='FROM runs ORDER BY id DESC LIMIT 1'

    many 'in/{} more' 12
    exits 0 "$script" 3 'the store' -Os in -o out
    is_fresh -Os in
    cp 'the store/cache.db' first.db
    equal "$(sql 'SELECT count(*) FROM runs' first.db)" 1
    equal "$(sql "SELECT total, optimized $latest" first.db)" '15|15'

    invalidate in/a.spv
    rm in/b.spv
    exits 1 "$script" 3 'the store' -Os in -o out --prune
    is_fresh -Os in
    cp 'the store/cache.db' second.db
    equal "$(sql 'SELECT count(*) FROM runs' second.db)" 2
    equal "$(sql "SELECT total, cached, invalid $latest" second.db)" '14|13|1'
}

test_gnu_parallel() {
    parallel --version 2>/dev/null | grep GNU >/dev/null || skip 'there is no GNU parallel'
    export HOME=$PWD
    nightly parallel.sh
    exits 1 "$PREFIX/share/spvmill/parallel.sh" 2 'the store' -Os in -o out
    equal "$(sql 'SELECT total, cached FROM runs WHERE id = (SELECT max(id) FROM runs)' 'the store/cache.db')" '14|13'
    equal "$(sql 'SELECT count(*) FROM runs' 'the store/cache.db')" 3
}

# It is the first process of namespaces of its own, so its only network is a private loopback, and
# the daemons end when it does.
with_slurm() {
    ip link set lo up
    # getaddrinfo takes a host with 127.0.0.1 alone to have no IPv4.
    ip address add 127.0.0.2/8 dev lo
    hostname localhost
    mkdir -m 755 slurm slurm/state slurm/spool
    (umask 077 && head -c 128 /dev/urandom >slurm/key)
    munged --foreground --force --key-file="$PWD/slurm/key" --socket="$PWD/slurm/munge" \
        --pid-file="$PWD/slurm/munged.pid" --seed-file="$PWD/slurm/seed" &>slurm/munged.log &
    export SLURM_CONF=$PWD/slurm/slurm.conf
    cat >"$SLURM_CONF" <<EOT
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$PWD/slurm/munge
StateSaveLocation=$PWD/slurm/state
SlurmdSpoolDir=$PWD/slurm/spool
SlurmctldPidFile=$PWD/slurm/slurmctld.pid
SlurmdPidFile=$PWD/slurm/slurmd.pid
ProctrackType=proctrack/pgid
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=localhost Default=YES State=UP
EOT
    until [[ -S slurm/munge ]]; do sleep 0.1; done
    slurmctld -D &>slurm/slurmctld.log &
    slurmd -D &>slurm/slurmd.log &
    until [[ $(sinfo -h -o %t) == idle ]]; do sleep 0.2; done
    nightly slurm.sh
}

test_slurm() {
    local tool alone=(unshare --net --uts --pid --mount-proc --kill-child)

    for tool in slurmctld slurmd sbatch munged ip; do
        need "$tool"
    done
    "${alone[@]}" true || skip 'Slurm needs root, with the right to make namespaces'
    timeout -s KILL 120 "${alone[@]}" bash "$SCRIPT" with_slurm
}

run_tests "$@"
