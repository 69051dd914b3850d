core_sources += files('allocate.c', 'interp/translate.c', 'lower.c', 'package.c', 'schedule.c')
kernel_sources += files('interp/interpret.c', 'interp/memory.c', 'run.c')
core_sources += files('codegen/codegen.c', 'codegen/emit.c', 'codegen/lower.c', 'codegen/order.c',
  'codegen/pages.c', 'codegen/registers.c', 'codegen/stretches.c', 'codegen/x86.c')
