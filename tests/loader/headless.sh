#!/bin/bash
# Each way of choosing Firefly, or the system's driver, works for EGL and OSMesa, and harms nothing else.
# shellcheck disable=SC2317
# shellcheck source=tests/loader/expect.sh
source "$(dirname "$(readlink -f "$0")")/expect.sh"
programs=$built/tests/loader
egl=$programs/egl_program
osmesa=$programs/osmesa_program

needed() { readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'; }
exports() { nm -D --defined-only --format=just-symbols "$1"; }

# The front libraries bring nothing with them, and the driver brings only what it must share with the program.
expect '^libc.so.6$' needed libfirefly.so
expect '^libc.so.6$' needed libOSMesa.so.8
expect '^( ?(lib(c|m|X11|X11-xcb|xcb[-a-z]*)|ld-linux[-a-z0-9]*)\.so\.[0-9])+$' needed libfirefly-driver.so
expect '^__asan_default_options __egl_Main( __glx_Main)?$' exports libfirefly.so
expect '^0$' "${preload[@]}" grep -c firefly-driver /proc/self/maps
expect 'NODELETE' readelf -d libfirefly-driver.so
# A library that is loaded late shares a few hundred bytes of static thread-local storage with all the others.
expect 'TLS +(0x[0-9a-f]+ +){4}0x0000[0-7][0-9a-f] ' readelf -lW libfirefly-driver.so

echo '{"clock_mhz": 123}' >"$work/constants.json"
expect '^Firefly own json-c, own malloc$' \
  ./firefly run --constants "$work/constants.json" --report "$work/report.json" "$egl-own-copies"
expect '^1$' grep -c '"value": 123' "$work/report.json"

expect '^Firefly$' ./firefly run "$egl-early"
expect '^Firefly$' ./firefly run "$egl-sanitized"
expect '^Firefly$' ./firefly run env LD_PRELOAD= "$egl-sanitized"
expect '^Firefly$' "${preload[@]}" "$egl-sanitized"
expect '^Firefly$' ./firefly run "$egl-sanitized-own-options"

# check_folder FOLDER COMMAND: the driver's folder, and the `firefly` that belongs to it.
check_folder() {
  local manifest=__EGL_VENDOR_LIBRARY_FILENAMES=$1/firefly.json
  expect '^Firefly$' env -C / "$manifest" "$egl"
  expect '^Firefly$' "$2" run "$egl"
  expect '^Firefly$' "$2" run env LD_PRELOAD= LD_LIBRARY_PATH= "$egl"
  expect '^Firefly$' "$2" run "$osmesa"
  expect '^Firefly$' env "LD_LIBRARY_PATH=$1" "$osmesa"
  expect '^sepia ' "$2" effects sepia
  expect "^$1/libfirefly.so$" readlink -f "$1/libGLX_firefly.so.0"

  expect '^llvmpipe' env "$manifest" FIREFLY_DISABLE=1 "$egl"
  expect '^llvmpipe' "$2" run --disable 1 "$egl-early"
  expect '^llvmpipe' "$2" run env FIREFLY_DISABLE=' 1 ' "$egl"
  expect '^llvmpipe' "$2" run env FIREFLY_DISABLE=1 "$egl-early"
  expect '^llvmpipe' "$2" run env FIREFLY_DISABLE=1 "$osmesa"
  expect '^Firefly$' "$2" run --disable 1 env FIREFLY_DISABLE=0 "$egl"
}
check_folder "$built" ./firefly
expect '^Firefly$' "${preload[@]}" env LD_PRELOAD= "$egl"
# The manual warns that a preload does not reach OSMesa.
expect '^llvmpipe' "${preload[@]}" "$osmesa"
expect 'asked for .* FIREFLY_DISABLE=1' ./firefly run "$egl" 4
expect '^mine.json$' "${preload[@]}" FIREFLY_DISABLE=1 "__EGL_VENDOR_LIBRARY_FILENAMES=$built/firefly.json:mine.json" \
  printenv __EGL_VENDOR_LIBRARY_FILENAMES

# An older libEGL needs the manifest to name the final place.
if grep -q '"\./' firefly.json; then
  meson install --no-rebuild --quiet --destdir "$work/a prefix"
  installed=$(find "$work" -name libfirefly.so -printf %h)
  check_folder "$installed" "$(find "$work" -type f -name firefly)"
  # shellcheck disable=SC2016
  expect '^1$' bash -c 'grep -rlF GL_ARB_multitexture "$0" --exclude-dir=share | wc -l' "$work/a prefix"

  rm "$installed/libfirefly-driver.so"
  expect '^firefly: cannot load the driver: .* llvmpipe' \
    env "__EGL_VENDOR_LIBRARY_FILENAMES=$installed/firefly.json" "$egl"
fi
finish
