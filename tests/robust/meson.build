robust_library = static_library('robust', 'hostile.c', 'hostile_programs.c', 'tour.c', scene_sources,
  dependencies: harness_dep)
robust_dep = declare_dependency(link_with: robust_library, dependencies: harness_dep)

foreach name : ['hostile_calls', 'independence', 'resizing', 'sharing']
  test(name, executable(name, name + '.c', dependencies: robust_dep), suite: 'robust', timeout: 120)
endforeach

wrapped = []
foreach name : ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc', 'mmap64', 'pthread_create']
  wrapped += '-Wl,--wrap=' + name
endforeach
test('scarcity', executable('scarcity', 'scarcity.c', dependencies: robust_dep, link_args: wrapped),
  suite: 'robust', timeout: 120)

process = executable('process', 'process.c', dependencies: [robust_dep, dependency('dl')],
  c_args: '-DDRIVER="@0@"'.format(driver_library.full_path()))
test('process', process, env: {'LOCPATH': locale_folder}, depends: [turkish, driver_library],
  suite: 'robust', timeout: 120)

# A sanitizer has its own heap, finds leaks itself, and needs more address space than these allow.
if get_option('b_sanitize') == 'none'
  foreach name : ['footprint', 'large_draws', 'limits', 'stack']
    test(name, executable(name, name + '.c', dependencies: robust_dep), suite: 'robust', timeout: 120)
  endforeach
  test('file_limits', find_program('python3'), args: [files('file_limits.py'), firefly_command], depends: products,
    suite: 'robust', timeout: 120)
endif
