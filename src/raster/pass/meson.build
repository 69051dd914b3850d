core_sources += files('screen.c')
kernel_sources += files('kernels.c', 'pass.c', 'segment.c')
