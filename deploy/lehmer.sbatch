#!/bin/bash
# Eight tasks of one GPU each, which share the worktodo.txt of the folder that they are submitted
# from. See docs/unattended.md.
#SBATCH --job-name=lehmer
#SBATCH --array=0-7
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append

# USR1 comes before the time limit. TERM comes with pre-emption, after which Slurm requeues the task
# by itself, and with scancel. Both make lehmer save and exit.
signal=
trap 'signal=USR1; kill -TERM "$pid"' USR1
trap 'signal=TERM; kill -TERM "$pid"' TERM

# With -d, a node without a working GPU is an error, and not a very slow test on its CPU.
# shellcheck disable=SC2086
lehmer -d 0 $LEHMER_FLAGS &
pid=$!

wait "$pid"
status=$?
while kill -0 "$pid" 2>/dev/null; do wait "$pid"; done  # a signal cuts a wait short

[ -z "$signal" ] && [ "$status" = 8 ] && signal=lost  # the GPU needs a new process

case $signal in
  # One task's SLURM_JOB_ID names the whole array.
  USR1 | lost) scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" ;;
  TERM) exit 143 ;;
  *) exit "$status" ;;
esac
