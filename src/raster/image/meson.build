kernel_sources += files('fetch.c', 'image.c', 'packed.c', 'rows.c', 'sampling.c', 'tiles.c', 'transfer.c')
