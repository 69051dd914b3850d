kernel_sources += files('fetch.c', 'filter.c', 'plan.c', 'shade.c', 'signature.c', 'table.c')
