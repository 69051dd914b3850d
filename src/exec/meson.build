core_sources += files('allocate.c', 'interp/translate.c', 'lower.c', 'package.c', 'schedule.c')
kernel_sources += files('interp/interpret.c', 'interp/memory.c', 'run.c')
