kernel_sources += files('bounds.c', 'depth.c', 'list.c', 'reuse.c', 'stash.c')
