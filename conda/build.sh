#!/bin/bash
# The build step of recipe.yaml.
set -euo pipefail

# conda's own flags would tune and vectorise the code differently from the build that is tested and measured.
export CFLAGS="-isystem $PREFIX/include -isystem $PWD/borrowed" CPPFLAGS=

# KMS needs glibc 2.34 and a static libdrm, which conda-forge lacks.
meson setup build --prefix="$PREFIX" --libdir=lib -Ddebug=false -Dstrip=true -Dtests=disabled -Dkms=disabled \
  -Dosmesa=enabled -Dgl_registry="$PWD/borrowed/gl.xml"
meson install -C build

# These libraries are built into the driver, so their licences go with it. conda installs only their code.
mkdir licenses
for name in json-c simde xxhash; do
  package=$(jq -r .extracted_package_dir "$PREFIX/conda-meta/$name"-[0-9]*.json)
  cat "$package"/info/licenses/* >"licenses/$name"
done

# A program from outside the environment may bring a libEGL older than 1.5, which needs the full path. conda
# corrects that path when it installs the package.
sed -i "s|\"\./|\"$PREFIX/lib/firefly/|" "$PREFIX/lib/firefly/firefly.json"
