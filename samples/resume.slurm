#!/bin/sh
# A job that submits itself again until its run is done:
#   sbatch resume.slurm DECK FOLDER [block/key=value ...]
# Put your partition, account, nodes and GPUs in the lines below. Options on sbatch's command line
# would reach only the first job, and so does WALL_LIMIT=hh:mm:ss, which stops that job early.
#SBATCH --time=12:00:00
#SBATCH --ntasks=4
set -eu

export SLURM_MPI_TYPE="${SLURM_MPI_TYPE:-pmix}"  # one of `srun --mpi=list` that your MPI takes
export SLURM_KILL_BAD_EXIT=1
[ -z "${SLURM_CPUS_PER_TASK:-}" ] || export SRUN_CPUS_PER_TASK="$SLURM_CPUS_PER_TASK"
command -v tumult >/dev/null && solver="tumult run" || solver=tumult-solve

# The run keeps a quarter of an hour, or half of a shorter job, for its last step and checkpoint.
# squeue gives the time left as [[days-]hours:]minutes:seconds, or as a word if there is no limit.
limit=${WALL_LIMIT:-$(squeue -h -j "$SLURM_JOB_ID" -o %L | awk -F '[-:]' 'NF > 1 {
  left = $NF + 60 * $(NF - 1) + (NF > 2 ? 3600 * $(NF - 2) : 0) + (NF > 3 ? 86400 * $1 : 0)
  left = left > 1800 ? left - 900 : left / 2
  printf "%d:%d:%d", left / 3600, left / 60 % 60, left % 60 }')}
unset WALL_LIMIT

# If the run fails, so does this script.
deck=$1 folder=$2
shift 2
log="$folder/job-$SLURM_JOB_ID.log"
mkdir -p "$folder"
# shellcheck disable=SC2086  # the solver may be two words
srun $solver "$deck" -d "$folder" --resume ${limit:+-t "$limit"} "$@" >"$log"
if grep -q 'continue from the checkpoint' "$log"; then
  sbatch "$0" "$deck" "$folder" "$@"
fi
