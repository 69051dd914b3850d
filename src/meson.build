# The core is everything below the state tracker. Kernel sources are built once for each instruction set.
core_sources = []
kernel_sources = []

subdir('util')
subdir('program')
subdir('stream')
subdir('objects')
subdir('raster')
subdir('model')

instruction_sets = {'baseline': []}
avx2_flags = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']
if get_option('simd') == 'avx2'
  instruction_sets = {'baseline': avx2_flags + ['-DSIMD_AVX2']}
elif wide_kernels
  instruction_sets += {
    'avx2': avx2_flags,
    'avx512': avx2_flags + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
endif

# By default GCC clears and copies small structures with `rep`, which takes thirty cycles to start, and builds
# constants again in each turn of a loop instead of loading them.
tuning_flags = cc.get_supported_arguments(
  '-mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign',
  '-mmemcpy-strategy=vector_loop:256:noalign,libcall:-1:noalign',
  '-mtune-ctrl=^inter_unit_moves_to_vec')

kernel_libraries = []
foreach name, flags : instruction_sets
  kernel_libraries += static_library('kernels-' + name, kernel_sources,
    c_args: flags + tuning_flags + ['-DSIMD_NAME=' + name, '-DSIMD_' + name.to_upper(), '-Wno-psabi', '-fwrapv'],
    include_directories: src_include)
endforeach

core_library = static_library('core', core_sources,
  include_directories: src_include, dependencies: system_deps, link_whole: kernel_libraries)
core_dep = declare_dependency(link_with: core_library, include_directories: src_include,
  dependencies: system_deps)

subdir('effects')
subdir('gl')
subdir('winsys')
subdir('cli')
