#!/bin/sh
# A CI step that fails unless each wheel loads on every GPU that the project supports, with the oldest driver
# that it supports. It needs no GPU and no CUDA.
#
#   examples/check-wheel.sh dist/*.whl
#
# Add --strict if every kernel must load on every GPU, and --require-native if none may need the driver's JIT.
set -u
gpus="${GPUS:-T4,A100,RTX 4090,H100,B200,RTX 5090}"
driver="${DRIVER:-12.8}"

[ $# -gt 0 ] || { echo "usage: $0 WHEEL..." >&2; exit 2; }
status=0
for wheel in "$@"; do
  gpuatlas check "$wheel" --on "$gpus" --driver "$driver" || status=$?
done
exit "$status"
