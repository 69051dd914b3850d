core_sources += files('screen.c')
kernel_sources += files('bands.c', 'kernels.c', 'pass.c', 'segment.c')
