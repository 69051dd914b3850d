kernel_sources += files('bins.c')
