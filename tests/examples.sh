#!/bin/bash
# The examples run, and the first one builds with the line that it gives. Argument: the build folder.
set -euo pipefail
source_folder=$(dirname "$(readlink -f "$0")")/..
built=$(readlink -f "$1")
# shellcheck source=scripts/common.sh
source "$source_folder/scripts/common.sh"
start_x_server 960x540
export PATH=$built:$PATH FIREFLY_SWAP_INTERVAL=0
mkdir -p "$built/tests/examples"
cd "$built/tests/examples"
ln -sfn "$source_folder/include" include
ln -sfn "$source_folder/examples" examples

if grep -qs '^/\* cc .*first_object' "$source_folder/README.md"; then
  sed -n '\|^/\* cc .*first_object|,/^}/p' "$source_folder/README.md" | diff - examples/first_object.c
fi
line=$(sed -n '1s|/\* \(.*\) \*/|\1|p' examples/first_object.c)
FIREFLY_GL_VERSION=1.3 FIREFLY_DEBUG=commands bash -c "$line" 2>commands.txt
set -x
(($(grep -c 'BEGIN_OBJ STATIC_OBJ 1 ' commands.txt) == 120))
(($(grep -c 'END_OBJ still, reused' commands.txt) == 119))
(($(grep -c '  HALT' commands.txt) == 120))
(($(grep -c '  DRAW' commands.txt) == 1))
# The loader refuses a driver without the extensions.
{ FIREFLY_HIDE_EXTENSIONS=GL_FIREFLY_object firefly run ./first_object 2>&1 || true; } | grep 'This needs'

firefly run "$built/examples/halt" 30 | grep 'each batch halts'
firefly run "$built/examples/static_object" 30 | grep 'reused'
firefly run "$built/examples/level_of_detail" 30 | grep -E '; [0-9]{5,6} triangles'
