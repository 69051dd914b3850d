core_sources += files('chain.c', 'loop.c', 'pool.c', 'queue.c')
