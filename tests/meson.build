test_dep = declare_dependency(include_directories: '.', dependencies: cmocka_dep)

subdir('gl')
subdir('winsys')
subdir('scenes')
subdir('piglit')
subdir('program')
subdir('robust')
subdir('fuzz')
