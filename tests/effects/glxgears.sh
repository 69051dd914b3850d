#!/bin/bash
# Effects under a real program, by screenshots. Takes the command's path.
set -euo pipefail
firefly=$(readlink -f "$1")
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
work=$(mktemp -d)
cd "$work"
start_x_server 320x240
gears=
trap 'kill -KILL $gears 2>/dev/null || true; kill "$x_server"; rm -rf "$work"' EXIT

start() {
  [[ -z $gears ]] || kill -KILL "$gears"
  env "$@" "$firefly" run --swap-interval 1 glxgears -info -geometry 200x200+0+0 >output 2>errors &
  gears=$!
  disown
}

eventually() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.1
  done
  die "this never held: $*; stderr has: $(<errors)"
}

# The window's corner has the given colour, and the gears are there too.
shows() {
  [[ $(import -window root -crop 200x200+0+0 -depth 8 miff:- | convert - -format '%[hex:p{1,1}] %[fx:k=standard_deviation>0.1]' info:) == "$1 1" ]]
}

has_ended() { ! kill -0 "$gears" 2>/dev/null; }

write_tint() {
  echo "shader s = \"!!ARBfp1.0 TEMP a; TEX a, fragment.texcoord, texture, 2D; ADD result.color, a, {$1}; END\";
    apply s;" >tint.pss
}

write_tint 0.2,0,0
start FIREFLY_EFFECTS=tint.pss
eventually shows 330000
xdotool mousemove 50 50 key shift+F12
eventually shows 000000
xdotool key F12 ctrl+shift+F12 shift+F12
eventually shows 330000

write_tint 0,0.2,0
eventually shows 003300
write_tint oops
eventually grep -q 'tint.pss:1:' errors
shows 003300 || die "a bad script replaced a good one"
write_tint 0,0,0.2
eventually shows 000033
(($(grep -c 'tint.pss:' errors) == 1)) || die "the error was reported more than once"

start FIREFLY_EFFECTS=
eventually shows 000000
[[ ! -s errors ]] || die "an empty variable is not silent: $(<errors)"

# Escape ends glxgears, so it must still get the key.
start FIREFLY_EFFECTS=invert FIREFLY_EFFECTS_KEY=escape
eventually shows FFFFFF
xdotool key Escape
eventually has_ended
gears=
grep -q 'GL_RENDERER.*Firefly' output || die "Firefly did not answer"
