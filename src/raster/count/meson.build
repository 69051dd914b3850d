kernel_sources += files('clusters.c', 'pixels.c', 'texels.c')
