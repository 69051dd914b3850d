rig_library = static_library('rig', 'rig.c', 'random_program.c', dependencies: [core_dep, test_dep])

foreach name : ['arb_grammar', 'arb_random', 'arb_values', 'math', 'passes', 'random_graphs',
  'unit_random', 'unit_rules', 'unit_values']
  test(name, executable(name, name + '.c', link_with: rig_library, dependencies: [core_dep, test_dep]),
    suite: 'compiler', timeout: 120)
endforeach

test('check_command', find_program('check_command.sh'), suite: 'compiler',
  depends: products, args: [firefly_command, meson.project_source_root() / 'shaders/vertex'])
