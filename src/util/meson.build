core_sources += files('angle.c', 'arena.c', 'ascii.c', 'cpu.c', 'environment.c', 'file.c', 'log.c', 'matrix.c',
  'path.c', 'pool.c', 'replace.c', 'settings.c', 'shortcuts.c')
core_sources += files('compilation.c', 'table.c', 'text_error.c')
