rig_library = static_library('rig', 'rig.c', dependencies: [core_dep, test_dep])

foreach name : ['arb_grammar', 'arb_random', 'arb_values', 'unit_random', 'unit_rules', 'unit_values']
  test(name, executable(name, name + '.c', link_with: rig_library, dependencies: [core_dep, test_dep]),
    suite: 'program', timeout: 120)
endforeach

test('check_command', find_program('check_command.sh'), suite: 'program',
  depends: products, args: [firefly_command, meson.project_source_root() / 'shaders/vertex'])
