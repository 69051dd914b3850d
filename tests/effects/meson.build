effect_rig_dep = declare_dependency(dependencies: [effects_dep, test_dep, dependency('libpng')],
  link_with: static_library('rig', 'rig.c', dependencies: [effects_dep, test_dep]))

foreach name : ['glsl', 'language', 'passes', 'shipped', 'tables']
  test(name, executable(name, name + '.c', dependencies: effect_rig_dep), suite: 'effects', timeout: 120)
endforeach

test('command', find_program('command.sh'), args: firefly_command, depends: products, suite: 'effects',
  timeout: 120)
if have_x11
  test('glxgears', find_program('glxgears.sh'), args: firefly_command, depends: products, suite: 'programs',
    timeout: 180)
endif
