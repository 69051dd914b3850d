cli_sources = files('launch.c', 'main.c', 'run.c')
cli_deps = [core_dep]
