cli_sources = files('check.c', 'effect.c', 'executable.c', 'info.c', 'launch.c', 'main.c', 'probe.c', 'run.c',
  'scripts.c')
cli_deps = [effects_dep, dependency('libpng'), doors_dep, dependency('dl')]
