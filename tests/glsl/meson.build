glsl_runner_dep = declare_dependency(dependencies: [core_dep, test_dep],
  link_with: static_library('glsl_runner', 'runner.c', dependencies: [core_dep, test_dep]))
glsl_checks = static_library('glsl_checks', 'checks.c', dependencies: glsl_runner_dep)

foreach name : ['checker', 'limits', 'linker', 'preprocessor', 'values']
  test('glsl_' + name, executable(name, name + '.c', link_with: glsl_checks, dependencies: glsl_runner_dep),
    env: {'TEST_LOCALES': locale_folder}, depends: turkish, suite: 'glsl', timeout: 120)
endforeach

test('glsl_scarcity', executable('scarcity', 'scarcity.c', link_with: glsl_checks, dependencies: glsl_runner_dep,
  link_args: '-Wl,--wrap=malloc,--wrap=aligned_alloc,--wrap=pool_allocate,--wrap=pthread_create'),
  suite: 'glsl', timeout: 120)

if have_osmesa
  shaders_library = static_library('random_shaders', 'generator.c', 'random_shaders.c',
    include_directories: src_include, dependencies: test_dep)
  shader_drawers = [executable('random_shaders', link_whole: shaders_library, link_with: osmesa_library,
    dependencies: system_deps)]
  if system_osmesa.found()
    shader_drawers += executable('random_shaders-peer', link_whole: shaders_library,
      dependencies: [system_osmesa, system_deps])
  endif
  test('glsl_random', find_program('compare_shaders.py'), args: shader_drawers, depends: products, suite: 'glsl',
    env: {'FIREFLY_GL_VERSION': '2.1'}, timeout: 120)
endif
