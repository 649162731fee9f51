#!/bin/sh
#SBATCH --nodes=4 --ntasks-per-node=1 --cpus-per-task=16 --mem=16G --time=4:00:00
#SBATCH --job-name=hstar --dependency=singleton
set -eu
mkdir -p -m 700 servers
if [ ! -d servers/data ]; then
    rm -rf servers/new
    openssl rand -hex 16 > servers/password
    initdb servers/new -U hstar --pwfile servers/password -A scram-sha-256 -E UTF8 --no-locale
    echo 'host all hstar all scram-sha-256' > servers/new/pg_hba.conf
    mv servers/new servers/data
fi

host=$SLURMD_NODENAME port=$((20000 + SLURM_JOB_ID % 5000 * 2)) secret=$(openssl rand -hex 16)
export HSTAR_DB="postgresql://hstar@$host:$port/postgres" PGPASSWORD="$(cat servers/password)"
export HSTAR_BROKER="redis://:$secret@$host:$((port + 1))/0"

redis-server - --bind "$host" --port $((port + 1)) --save '' --loglevel warning <<END &
requirepass $secret
END
redis=$!
# At the time limit Slurm signals the servers too, so they may have ended already.
trap 'set +e; kill $redis; pg_ctl stop -D servers/data' EXIT
trap 'exit 143' TERM
connections=$((SLURM_NTASKS * (SLURM_CPUS_PER_TASK + 4) + 20))
pg_ctl start -D servers/data -l servers/log -t 600 -o "-h $host -p $port -k '' -N $connections"
kill -0 $redis  # it has ended if another program has its port

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" hstar worker &
hstar label "$@"
scancel --signal=TERM "$SLURM_JOB_ID"  # only the workers
hstar merge --db hstar.db "$HSTAR_DB"
