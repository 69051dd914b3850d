#!/bin/bash
# Each package works outside the checkout, and all draw the same pictures. CI leaves this out, since each package
# takes a build. Arguments: .deb, .tar.gz and .conda files. The last needs micromamba, and must be in the folder
# where rattler-build left it.
# shellcheck disable=SC2317
mapfile -t packages < <(realpath -- "${@:?name the packages}")
# shellcheck source=tests/loader/expect.sh
source "$(dirname "$(readlink -f "$0")")/expect.sh" "$(mktemp -d)"
install_packages build run package
start_x_server 640x480
convert -size 8x8 'xc:rgb(10,20,30)' "$work/in.png"
cc "$root/tests/loader/egl_program.c" -o "$work/egl_program" -lEGL -lOpenGL
cc "$root/tests/loader/osmesa_program.c" -o "$work/osmesa_program" -lOSMesa

# unpack PACKAGE PREFIX
unpack() {
  case $1 in
  *.deb) dpkg-deb --extract "$1" "$2.root" && mv "$2.root/usr" "$2" ;;
  *.tar.gz) mkdir "$2" && tar -C "$2" --strip-components=1 -xf "$1" ;;
  *.conda) micromamba create -qy -p "$2" -c "${1%/*/*}" -c conda-forge firefly mujoco-python distributed ;;
  *) false ;;
  esac
}

# check_prefix PREFIX
check_prefix() {
  local firefly=$1/bin/firefly folder
  folder=$(realpath "$(pkg-config --define-variable=prefix="$1" --variable=driverdir "$(find "$1" -name firefly.pc)")")
  expect "^$folder/libfirefly-driver.so$" grep -rlF GL_ARB_multitexture "$folder" "$firefly" --exclude='libOSMesa*'
  expect '^[1-5][0-9]{6}$' stat -c %s "$folder/libfirefly-driver.so"

  expect 'renderer string: Firefly' "$firefly" run glxinfo -B
  expect '^Firefly$' env -u DISPLAY "__EGL_VENDOR_LIBRARY_FILENAMES=$folder/firefly.json" "$work/egl_program"
  expect '^Firefly$' env -u DISPLAY "$firefly" run "$work/osmesa_program"
  expect '^$' "$firefly" effect invert "$work/in.png" "$1.png"
  expect '^245 235 225$' convert "$1.png" -format '%[fx:255*r] %[fx:255*g] %[fx:255*b]' info:
  expect 'Dolphins' env -u DISPLAY "$firefly" paper --keep "$1.scenes"
  expect '^$' diff --brief --exclude='*.html' "$work/0.scenes" "$1.scenes"
}

# check_environment PREFIX: MuJoCo gets Firefly when it asks, and not otherwise.
check_environment() {
  local example=$1/share/firefly/examples/mujoco_dask.py headless=(env -u DISPLAY MUJOCO_GL=egl)
  expect 'the same bits as one process$' "${headless[@]}" "$1/bin/firefly" run "$1/bin/python" "$example"
  expect 'Another driver answered' "${headless[@]}" micromamba run -p "$1" python "$example"
  # shellcheck disable=SC2016
  expect "^b'Firefly'$" env -u DISPLAY "$1/bin/python" -c "$(sed -n '/^```python/,/^```$/{/```/!p}' "$root/docs/headless.md")"
}

for index in "${!packages[@]}"; do
  package=${packages[index]}
  unpack "$package" "$work/$index" || die "cannot install $package"
  check_prefix "$work/$index"
  [[ $package != *.conda ]] || check_environment "$work/$index"
  echo "Checked $package"
done
rm -r "$built"
exit $((failures > 0))
