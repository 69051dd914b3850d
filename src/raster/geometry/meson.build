kernel_sources += files('clip.c', 'cull.c', 'draw.c', 'emit.c', 'feedback.c', 'fetch.c', 'light.c', 'pack.c',
  'program.c', 'shade.c', 'transform.c')
