kernel_sources += files('bounds.c', 'deferred.c', 'list.c', 'reuse.c')
