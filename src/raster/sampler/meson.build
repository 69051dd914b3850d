kernel_sources += files('blocks.c', 'depth.c', 'filter.c', 'floats.c', 'mixed.c', 'quads.c', 'results.c',
  'sampler.c', 'shadow.c', 'shifted.c', 'taps.c')
