cli_sources = files('check.c', 'effect.c', 'executable.c', 'info.c', 'launch.c', 'main.c', 'probe.c', 'run.c',
  'scripts.c')
cli_deps = [effects_dep, dependency('libpng'), doors_dep, dependency('dl')]
summary_source = files('summary.c')
cli_sources += summary_source + files('paper/paper.c', 'paper/scenes.c', 'report.c')
cli_deps += declare_dependency(include_directories: '../../include')
