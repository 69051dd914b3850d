test_dep = declare_dependency(include_directories: '.', dependencies: cmocka_dep)

# A locale with decimal commas, and an I that is not a capital i. Ninja cannot take its folder as an output.
turkish = custom_target('dotless', output: 'dotless.log', capture: true,
  command: [find_program('localedef'), '--inputfile=tr_TR', '--charmap=ISO-8859-9', '@OUTDIR@/dotless'])
locale_folder = meson.current_build_dir()

subdir('gl')
subdir('winsys')
subdir('loader')
subdir('sampler')
subdir('scenes')
subdir('backend')
subdir('frames')
subdir('compiler')
subdir('codegen')
subdir('glsl')
subdir('robust')
subdir('effects')
subdir('fuzz')
subdir('model')
subdir('stored')
