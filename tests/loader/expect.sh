# shellcheck shell=bash
# Shared by the tests in this folder. They run in the build folder, which is their first argument.
set -uo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../../scripts/common.sh"
cd -P "$1" || exit
built=$PWD
# shellcheck disable=SC2034
preload=(env "LD_PRELOAD=$built/libfirefly.so")
work=$built/tests/loader/${0##*/}.work
rm -rf "$work"
mkdir -p "$work"
failures=0
# Meson puts the build folder on the library path, which would choose Firefly by itself.
unset LD_LIBRARY_PATH

# expect REGEX COMMAND...: the command's output, with its lines joined, must match.
expect() {
  local output
  output=$("${@:2}" 2>&1)
  [[ ${output//$'\n'/ } =~ $1 ]] && return
  printf 'FAILED: %s\nWanted: %s\nGot: %s\n' "${*:2}" "$1" "$output"
  failures=$((failures + 1))
}

finish() {
  rm -r "$work"
  exit $((failures > 0))
}
