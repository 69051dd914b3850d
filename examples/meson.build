sdl_dep = dependency('sdl2', required: get_option('tests'), include_type: 'system')
if sdl_dep.found()
  executable('vertex_unit', 'vertex_unit.c',
    dependencies: [vertex_samples_dep, sdl_dep, dependency('gl'), cc.find_library('m')])
endif
