# Each name is a cmocka program, NAME.c, on harness.h.
gl_tests = []
gl_tests += ['arrays', 'feedback', 'lists', 'submission']
gl_tests += 'drawable'

harness_library = static_library('harness', 'harness.c', gl_exports, dependencies: [winsys_dep, test_dep])
harness_dep = declare_dependency(link_with: harness_library, dependencies: [winsys_dep, test_dep])

foreach name : gl_tests
  test(name, executable(name.underscorify(), name + '.c', dependencies: harness_dep), suite: 'gl', timeout: 120)
endforeach
