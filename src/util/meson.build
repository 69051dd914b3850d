core_sources += files('log.c')
core_sources += files('cpu.c', 'environment.c', 'settings.c')
