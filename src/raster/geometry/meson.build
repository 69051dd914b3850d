kernel_sources += files('clip.c', 'cull.c', 'draw.c', 'emit.c', 'feedback.c', 'fetch.c', 'light.c', 'pack.c',
  'shade.c', 'transform.c')
