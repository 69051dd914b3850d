# shellcheck shell=bash
# Shared by the scripts in this folder.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Installs what is missing from the named groups of packages.txt.
install_packages() {
  local group names wanted=()
  while read -r group names; do
    [[ " $* " != *" $group "* ]] || read -ra wanted <<<"${wanted[*]} $names"
  done <"$root/scripts/packages.txt"
  install_named "${wanted[@]}"
}

# Installs those of the given packages that are missing.
install_named() {
  local name missing=() as_root=()
  for name; do
    dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null | grep -qx installed || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. Going on as if it has the likes of: ${missing[*]}" >&2
    return 0
  fi
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# configure FOLDER [MESON OPTION]...
configure() {
  local folder=$1 again=()
  shift
  [[ ! -f $folder/build.ninja ]] || again=(--reconfigure)
  [[ ${#again[@]} == 1 && $# == 0 ]] && return 0
  mkdir -p "$folder"
  meson setup "${again[@]}" "$@" "$folder" "$root" >"$folder/setup.log" || {
    cat "$folder/setup.log" >&2
    return 1
  }
}

# Builds the driver and the command, without the tests.
build_products() {
  configure "$build"
  ninja -C "$build" products >&2
}

# Starts an X server with one screen of the given size, sets DISPLAY, and stops it when the script ends.
start_x_server() {
  local number
  exec {x_output}< <(exec Xvfb -displayfd 1 -screen 0 "$1x24" -nolisten tcp -noreset 2>/dev/null)
  x_server=$!
  trap 'kill "$x_server" 2>/dev/null' EXIT
  read -r -u "$x_output" number || die "Xvfb did not start"
  export DISPLAY=:$number
}
