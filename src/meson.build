# The core is everything below the state tracker. Kernel sources are built once for each instruction set.
core_sources = []
kernel_sources = []

subdir('util')
subdir('compiler')
subdir('exec')
subdir('stream')
subdir('objects')
subdir('raster')
subdir('model')

instruction_sets = {'baseline': []}
avx2_flags = ['-mavx2', '-mbmi', '-mbmi2', '-mf16c', '-mpopcnt']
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

# The sets have the same names for their functions. So each wide one is linked into a single object, in which
# only the names with its suffix stay visible. Tests call the baseline's functions, through kernel_dep.
wide_objects = []
foreach name, flags : instruction_sets
  arguments = flags + ['-DSIMD_NAME=' + name, '-DSIMD_' + name.to_upper(), '-Wno-psabi', '-fwrapv']
  library = static_library('kernels-' + name, kernel_sources, c_args: arguments + tuning_flags,
    include_directories: src_include)
  if name == 'baseline'
    baseline_library = library
    kernel_dep = declare_dependency(compile_args: arguments)
  else
    joined = custom_target(input: library, output: name + '-joined.o',
      command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'])
    wide_objects += custom_target(input: joined, output: name + '.o',
      command: [find_program('objcopy'), '--wildcard', '--keep-global-symbol=*_' + name, '@INPUT@', '@OUTPUT@'])
  endif
endforeach

core_library = static_library('core', core_sources, wide_objects,
  include_directories: src_include, dependencies: system_deps, link_whole: baseline_library)
core_dep = declare_dependency(link_with: core_library, include_directories: src_include,
  dependencies: system_deps)

subdir('effects')
subdir('gl')
subdir('winsys')
subdir('loader')
subdir('cli')
