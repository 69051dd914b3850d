kernel_sources += files('clear.c', 'coarse_depth.c', 'combine.c', 'compile.c', 'compose.c', 'coverage.c',
  'interpolate.c', 'output.c', 'pixels.c', 'program.c', 'queue.c', 'scan.c', 'setup.c', 'spans.c', 'tables.c',
  'texture.c', 'tile.c', 'unscaled.c', 'varyings.c')
