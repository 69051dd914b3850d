#!/bin/bash
# Unmodified programs get Firefly, and others are left alone. Arguments: the build folder, and the SDL program.
set -uo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(readlink -f "$0")")/../../scripts/common.sh"
sdl_program=$(readlink -f "$2")
cd "$1" || exit
start_x_server 640x480
status=0

# expect REGEX COMMAND...: the command's output, with its lines joined, must match.
expect() {
  local output
  output=$("${@:2}" 2>&1)
  [[ ${output//$'\n'/ } =~ $1 ]] && return
  printf 'FAILED: %s\nWanted: %s\nGot: %s\n' "${*:2}" "$1" "$output"
  status=1
}

preload=(env "LD_PRELOAD=$PWD/libfirefly.so")
expect 'direct rendering: Yes.*renderer string: Firefly' "${preload[@]}" glxinfo -B
expect 'GL_RENDERER += Firefly.*frames a second' \
  "${preload[@]}" FIREFLY_DEBUG=fps timeout 3 stdbuf -oL glxgears -info
for shell in sh bash; do
  # shellcheck disable=SC2016
  expect '^Firefly.* drew 255,0,255$' env LD_PRELOAD=./libfirefly.so "$shell" -c 'cd / && "$0"' "$sdl_program"
done
expect '^Firefly.* drew 255,0,255$' env SDL_VIDEO_X11_FORCE_EGL=1 ./firefly run "$sdl_program"
expect 'renderer string: Firefly' env "LD_PRELOAD=libm.so.6 ./libfirefly.so:libdl.so.2" bash -c 'cd / && glxinfo -B'

# No part of Mesa's driver is loaded.
expect '^0$' bash -c 'LD_DEBUG=files ./firefly run glxinfo -B 2>&1 | grep -cE "file=[^ ]*(_mesa|_dri|LLVM|gallium)"'
# Only the kernels may use what some x86-64 CPUs lack.
expect '^0$' bash -c 'objdump -d --no-show-raw-insn src/libcore.a.p/*.o | grep -cE "\sv[a-z0-9]+ .*%[xyz]mm"'

# A process that never uses GL gets no thread and no message, and one that only loads the library is untouched.
expect '^Threads:.1$' "${preload[@]}" FIREFLY_THREADS=many grep Threads /proc/self/status
expect '^None$' python3 -c 'import ctypes; ctypes.CDLL("./libfirefly.so"); get = ctypes.CDLL(None).getenv
get.restype = ctypes.c_char_p; print(get(b"__GLX_VENDOR_LIBRARY_NAME"))'

expect '^3$' ./firefly run --threads=3 printenv FIREFLY_THREADS

one_cpu=$(awk -F'[-,\t]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
expect 'Worker threads +0 \(CPUs allowed: 1\)' env -u FIREFLY_THREADS taskset -c "$one_cpu" ./firefly info
expect 'FIREFLY_SIMD is "mmx", but must be baseline' ./firefly run --simd mmx true
expect 'cannot run no-such-program.*127$' bash -c './firefly run no-such-program; echo $?'
expect 'GLX +Firefly.*EGL +Firefly.*glxinfo can load Firefly' ./firefly info glxinfo
expect 'GLX +unavailable: DISPLAY is not set.*EGL +Firefly' env -u DISPLAY ./firefly info

printf '\177ELF\1%63s' '' >tests/winsys/narrow
chmod +x tests/winsys/narrow
expect 'is 32-bit' ./firefly info tests/winsys/narrow
exit $status
