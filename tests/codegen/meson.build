foreach name : ['cache', 'decoding', 'pressure']
  test('codegen_' + name, executable(name, name + '.c', link_with: rig_library,
    dependencies: [core_dep, test_dep, cc.find_library('Zydis')]), suite: 'codegen', timeout: 120)
endforeach
test('codegen_policies', executable('policies', 'policies.c', dependencies: harness_dep), suite: 'codegen')
