cli_sources = files('check.c', 'executable.c', 'info.c', 'launch.c', 'main.c', 'probe.c', 'run.c')
cli_deps = [core_dep, doors_dep, dependency('dl')]
