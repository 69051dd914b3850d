#!/bin/bash
# Unmodified programs get Firefly, and others are left alone.
# shellcheck source=tests/loader/expect.sh
source "$(dirname "$(readlink -f "$0")")/expect.sh"
sdl_program=$built/tests/loader/sdl_program
start_x_server 640x480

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

# A start script may replace the preload or the library path, and the caller may have named another vendor.
for lost in LD_PRELOAD LD_LIBRARY_PATH; do
  expect 'renderer string: Firefly' ./firefly run env "$lost=" glxinfo -B
done
expect 'renderer string: Firefly' "${preload[@]}" __GLX_FORCE_VENDOR_LIBRARY_0=mesa bash -c 'glxinfo -B'
expect 'renderer string: Firefly' env __GLX_FORCE_VENDOR_LIBRARY_0=mesa ./firefly run env LD_PRELOAD= glxinfo -B
expect 'renderer string: llvmpipe' ./firefly run env FIREFLY_DISABLE=1 bash -c 'glxinfo -B'
expect 'renderer string: llvmpipe' ./firefly run env FIREFLY_DISABLE=1 LD_PRELOAD= glxinfo -B
expect 'GLX +ANOTHER DRIVER, llvmpipe.*FIREFLY_DISABLE is set' env FIREFLY_DISABLE=1 ./firefly info

one_cpu=$(awk -F'[-,\t]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
expect 'Worker threads +0 \(CPUs allowed: 1\)' env -u FIREFLY_THREADS taskset -c "$one_cpu" ./firefly info
expect 'FIREFLY_SIMD is "mmx", but must be baseline' ./firefly run --simd mmx true
expect 'cannot run no-such-program.*127$' bash -c './firefly run no-such-program; echo $?'
expect 'GLX +Firefly.*EGL +Firefly.*glxinfo can load Firefly' ./firefly info glxinfo
expect 'GLX +unavailable: DISPLAY is not set.*EGL +Firefly' env -u DISPLAY ./firefly info

printf '\177ELF\1%63s' '' >"$work/narrow"
chmod +x "$work/narrow"
expect 'is 32-bit' ./firefly info "$work/narrow"
# Relative paths are from the start folder, although the program runs in another that has files of the same names.
mkdir "$work/game"
cd "$work" || exit
cp "$root/shaders/lut.pss" mine.pss
printf 'LUT_1D_SIZE 2\n1 1 1\n1 1 1\n' >white.cube
echo '{"clock_mhz": 123}' >constants.json
echo broken | tee game/{mine.pss,white.cube,constants.json} >/dev/null
settings=(env 'FIREFLY_EFFECTS=./mine.pss(table=white.cube)' FIREFLY_CONSTANTS=constants.json)
# shellcheck disable=SC2016
in_game=(bash -c 'cd game && "$0"' "$sdl_program")
expect '^Firefly drew [0-9,]+$' "${settings[@]}" FIREFLY_REPORT=a.json "${preload[@]}" "${in_game[@]}"
expect '^Firefly drew [0-9,]+$' "${settings[@]}" FIREFLY_START_FOLDER=/ \
  "$built/firefly" run --report b.json "${in_game[@]}"
expect '^a.json b.json$' grep -l '"value": 123' a.json b.json
expect '^mine.pss: ' env FIREFLY_START_FOLDER="$work/game" "$built/firefly" check mine.pss

# A flag that names a bad effect is refused, and the program does not run.
for effects in blom 'sharpen(amont=1)' game/mine.pss 'lut(table=missing.cube)'; do
  # shellcheck disable=SC2016
  expect ' status 2$' bash -c '"$0" run --report c.json --effects "$1" true; echo " status $?"' \
    "$built/firefly" "$effects"
done
expect 'No such file' ls c.json
expect '^ran$' "$built/firefly" run --effects 'bloom:mine.pss(table=white.cube)' echo ran

mkdir -p shared/firefly/effects
cp mine.pss shared/firefly/effects/for-all.pss
cp game/mine.pss shared/firefly/effects/sepia.pss
expect '^for-all .* sepia ' env XDG_DATA_DIRS="/nowhere::$work/shared" "$built/firefly" effects for-all sepia
finish
