kernel_sources += files('clear.c', 'coarse_depth.c', 'compose.c', 'overdraw.c', 'queue.c', 'scan.c',
  'setup.c', 'spans.c', 'tile.c', 'unscaled.c', 'varyings.c')
