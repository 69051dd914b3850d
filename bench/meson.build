executable('programs', 'programs.c', include_directories: src_include,
  dependencies: [vertex_samples_dep, dependency('egl'), dependency('gl'), cc.find_library('m')])
