core_sources += files('log.c', 'replace.c')
core_sources += files('cpu.c', 'environment.c', 'settings.c')
core_sources += files('angle.c', 'matrix.c')
core_sources += files('arena.c', 'pool.c')
