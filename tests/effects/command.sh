#!/bin/bash
# The subcommands, and the same bits from every instruction set and thread count. Takes the command's path.
set -euo pipefail
firefly=$(readlink -f "$1")
shaders=$(readlink -f "$(dirname "$0")/../../shaders")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_DATA_HOME=$work

# expect STATUS TEXT COMMAND...
expect() {
  local status=0
  "${@:3}" >output 2>&1 || status=$?
  if ((status != $1)) || { [[ $2 ]] && ! grep -qF -- "$2" output; }; then
    echo "${*:3} gave status $status and: $(<output)" >&2
    exit 1
  fi
}

convert rose: -resize '300x140!' in.png
expect 0 '    amount=1' "$firefly" effects
expect 1 'the effects are: ascii' "$firefly" effects nonsense
expect 0 'bloom.pss: 5 of 256 shaders, 11 of 256 passes' "$firefly" check "$shaders"/*.pss
echo 'for (i = 0 to 1e9) {}' >bad.pss
expect 1 'bad.pss:1:1: ' "$firefly" check bad.pss
expect 1 'bad.pss:1:1: ' "$firefly" effect bad.pss in.png out.png
expect 1 'the effects are: ascii' "$firefly" effect nonsense in.png out.png
expect 1 'bad.pss: it is not a PNG' "$firefly" effect sepia bad.pss out.png
expect 1 'cannot write no/out.png' "$firefly" effect sepia in.png no/out.png
expect 2 'must be a time' "$firefly" effect --clock noon clock in.png out.png
expect 2 'out.JPG would hold a PNG' "$firefly" effect sepia in.png out.JPG
expect 0 '    limit=0.1' "$firefly" effects "$shaders"/glsl/*.frag
[[ ! -e out.png && ! -e out.JPG ]]

expect 0 '' "$firefly" effect invert in.png out.png
convert in.png -negate negative.png
expect 0 '' compare -metric AE out.png negative.png null:

# A full disk must not cost the picture that is being replaced, nor go unnoticed.
with_full_disk() (
  trap '' XFSZ
  ulimit -f 1
  "$@"
)
cp in.png same.png
expect 1 'cannot write same.png' with_full_disk "$firefly" effect invert same.png same.png
expect 1 'cannot write same.png' with_full_disk "$firefly" effect invert out.png same.png
expect 1 'cannot write new.png' with_full_disk "$firefly" effect invert in.png new.png
expect 0 '' cmp in.png same.png
[[ ! -e new.png ]]
expect 1 'cannot write the output' with_full_disk bash -c '"$@" >list' - "$firefly" effects
expect 0 '' "$firefly" effect invert same.png same.png
"$firefly" effect invert in.png /dev/stdout | cmp - same.png

for chain in bloom:fxaa:lut:sharpen:crt:vibrance:clock color-blindness:old-movie ascii matrix:motion-blur sketch; do
  "$firefly" effect --clock 1:02 --frames 2 "$chain" in.png first.png
  # An instruction set that this CPU lacks falls back to the default.
  for setting in FIREFLY_SIMD=baseline FIREFLY_SIMD=avx512 FIREFLY_THREADS=0; do
    expect 0 '' env "$setting" "$firefly" effect --clock 1:02 --frames 2 "$chain" in.png out.png
    expect 0 '' cmp first.png out.png
  done
done
