kernel_sources += files('present.c')
