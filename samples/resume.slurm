#!/bin/sh
# A job that submits itself again until its run is done:  sbatch resume.slurm DECK FOLDER
#SBATCH --time=12:00:00
#SBATCH --ntasks=4
set -eu

# The run stops a quarter of an hour early, with a checkpoint. If it fails, so does this script.
log="$2/job-$SLURM_JOB_ID.log"
mkdir -p "$2"
srun tumult-solve "$1" -d "$2" --resume -t "${WALL_LIMIT:-11:45:00}" >"$log"
if grep -q 'continue from the checkpoint' "$log"; then
  sbatch "$0" "$1" "$2"
fi
