glsl_runner_dep = declare_dependency(dependencies: [core_dep, test_dep],
  link_with: static_library('glsl_runner', 'runner.c', dependencies: [core_dep, test_dep]))
glsl_checks = static_library('glsl_checks', 'checks.c', dependencies: glsl_runner_dep)

foreach name : ['checker', 'limits', 'linker', 'preprocessor', 'values']
  test('glsl_' + name, executable(name, name + '.c', link_with: glsl_checks, dependencies: glsl_runner_dep),
    env: {'TEST_LOCALES': locale_folder}, depends: turkish, suite: 'glsl', timeout: 120)
endforeach
