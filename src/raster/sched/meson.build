core_sources += files('loop.c', 'pool.c', 'queue.c')
