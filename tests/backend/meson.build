test('float_colors', executable('float_colors', 'float_colors.c', dependencies: harness_dep), suite: 'gl')

# The rest call the back end's parts directly, with no GL.
test('stages', executable('stages', 'stages.c', dependencies: [core_dep, kernel_dep, test_dep]), suite: 'gl')

foreach name, flags : instruction_sets
  checks = static_library('simd-' + name, 'simd.c', c_args: flags + ['-DSIMD_' + name.to_upper(), '-Wno-psabi', '-fwrapv'],
    include_directories: src_include, dependencies: test_dep)
  test('simd_' + name, executable('simd_' + name, 'simd_main.c', c_args: '-DNEEDED_LEVEL=SIMD_LEVEL_' + name.to_upper(),
    link_with: checks, dependencies: [core_dep, test_dep]), suite: 'gl')
endforeach
