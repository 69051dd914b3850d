kernel_sources += files('convert.c', 'fetch.c', 'image.c', 'packed.c', 'residency.c', 'rows.c', 'sampling.c',
  'texel.c', 'tiles.c', 'transfer.c', 'wide.c')
