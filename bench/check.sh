#!/bin/bash
# Runs a row of each topic on Firefly, so that the benchmarks keep working. It asserts no time.
#
#   check.sh FIREFLY WIDE STARTUP
set -euo pipefail
rows='fill-flat|points-thin|calls-select|pixels-read-one|pbuffer-84x84|glsl-tint|vertex-texture-es|stream-mapped-es|target-half'

{ "$1" run "$2" --seconds 0 "^($rows)$" && "$1" run "$3"; } |
  awk -F '\t' '{ print } NF == 4 && $2 > 0 && $4 ~ /^Firefly/ { good++ } END { exit good != 10 }'
