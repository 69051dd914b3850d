kernel_sources += files('blocks.c', 'depth.c', 'filter.c', 'mixed.c', 'quads.c', 'sampler.c', 'shadow.c',
  'taps.c')
