# These are built into the driver.
tool_sources = files('check.c', 'scripts.c', 'tools.c')

summary_source = files('summary.c')
cli_sources = summary_source + files('effect.c', 'executable.c', 'info.c', 'launch.c', 'main.c', 'probe.c', 'report.c',
  'run.c', 'paper/paper.c', 'paper/scenes.c')
cli_deps = [loader_dep, dependency('libpng'), doors_dep, declare_dependency(include_directories: '../../include')]
