#!/bin/bash
# Usage: check_command.sh FIREFLY SAMPLES_FOLDER
set -euo pipefail
firefly=$(realpath "$1")
samples=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

expect() {
    local status=$1 output=$2 found_status=0 found
    shift 2
    found=$("$firefly" check "$@" 2>&1) || found_status=$?
    if [[ $found_status != "$status" || $found != *"$output"* ]]; then
        printf 'firefly check %s: exit %s with\n%s\n' "$*" "$found_status" "$found"
        exit 1
    fi
}

expect 0 'wave.vsh: ' "$samples"/*.vsh

printf 'main:\nm4x4 o0, v0, c0\nmad o1, v1, r0, c4\nend\nendmain:\n' >'a b.VSH'
expect 0 'a b.VSH: 6 of 512 steps, 5 of 128 patterns, 1 of 32 mad patterns' 'a b.VSH'

printf 'main:\r\n\tadd r0, c0, c1\r\n' >bad.vsh
expect 1 'bad.vsh:2:14: R22: ' bad.vsh 'a b.VSH'
expect 1 $'\n\tadd r0, c0, c1\n\t            ^' bad.vsh

printf '; a comment\n' >comment.vsh
printf '.proc main\n' >named.v.pica
expect 1 "comment.vsh:1:1: this looks like picasso's syntax" comment.vsh
expect 1 "named.v.pica:1:1: this looks like picasso's syntax" named.v.pica

printf '!!ARBfp1.0\nMOV result.color, 1;\nEND\n' | tee plain.fp >wrong.vp
expect 0 'plain.fp: 1 of 4096 instructions' plain.fp
expect 1 "wrong.vp:1:1: expected '!!ARBvp1.0'" wrong.vp

tr '[:upper:]' '[:lower:]' <plain.fp >lower.fp
expect 1 "but found '!!arbfp1.0'" lower.fp

for encoding in UTF-16 UTF-16LE UTF-16BE; do
    iconv -t "$encoding" plain.fp >wide.fp
    expect 1 'save it as UTF-8' wide.fp
done

ln -s /dev/stdin piped.fp
expect 0 'piped.fp: 1 of 4096 instructions' piped.fp < <(cat plain.fp)
expect 1 'larger than the limit of 16 MiB' piped.fp < <(head -c 17M /dev/zero)

mkdir folder.vsh
expect 1 'cannot read folder.vsh' folder.vsh
expect 1 'cannot read missing.vsh' missing.vsh
expect 1 'cannot tell the kind' notes.txt
expect 2 'Usage'
