# A recipe for rattler-build. docs/install.md has the command.
context:
  version: 0.2.0

package:
  name: firefly
  version: ${{ version }}

source:
  - path: ..
  # conda-forge has no package of these. They are plain text, and tie the result to no system.
  - path: ${{ env.get("STB_FOLDER", default="/usr/include/stb") }}
    target_directory: borrowed/stb
  - path: ${{ env.get("GL_REGISTRY", default="/usr/share/khronos-api/gl.xml") }}
    target_directory: borrowed

build:
  skip: not linux
  script: build.sh

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - jq
    - meson
    - ninja
    - pkg-config
  host:
    - json-c
    - libegl-devel
    - libgl-devel
    - libglvnd-devel
    - libpng
    - libxcb
    - mesalib <25.1  # for GL/osmesa.h, which later versions lack
    - simde
    - xorg-libx11
    - xorg-xorgproto
    - xxhash
    - zlib
  # libglvnd's libraries, which programs load and which then load Firefly.
  run:
    - libegl
    - libgl
    - libopengl
  # These are linked statically, or give only headers.
  ignore_run_exports:
    from_package: [json-c, libegl-devel, libgl-devel, libglvnd-devel, mesalib, xxhash, zlib]

tests:
  - script:
      - test "$(firefly --version)" = "firefly ${{ version }}"
      - firefly info

about:
  summary: A fast software driver for OpenGL 2.1 and OpenGL ES 2.0
  license: MIT AND BSD-2-Clause  # the second is xxHash's
  license_file: [LICENSE, licenses/]
