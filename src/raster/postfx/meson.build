kernel_sources += files('fetch.c', 'filter.c', 'hash.c', 'plan.c', 'shade.c', 'table.c')
