sdl_dep = dependency('sdl2', required: get_option('tests'), include_type: 'system')
if sdl_dep.found()
  examples = []
  foreach name : ['courtyard', 'first_object', 'halt', 'level_of_detail', 'static_object', 'vertex_unit']
    examples += executable(name, name + '.c',
      dependencies: [vertex_samples_dep, sdl_dep, dependency('gl'), cc.find_library('m')])
  endforeach
  if have_x11
    test('examples', find_program('../tests/examples.sh'), args: meson.project_build_root(),
      depends: [products, examples], suite: 'programs', timeout: 120)
  endif
endif
