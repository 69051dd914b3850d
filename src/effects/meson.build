effects_folder = get_option('datadir') / 'firefly/effects'

effects_library = static_library('effects', 'chain.c', 'cube.c', 'error.c', 'files.c', 'functions.c',
  'parse_declaration.c', 'parse_expression.c', 'parse_name.c', 'parse_shader.c', 'parse_statement.c',
  'parse_texture.c', 'parse_uniform.c', 'picture.c', 'recording.c', 'run.c', 'scanner.c', 'script.c', 'selection.c',
  'shader.c', 'table.c',
  c_args: '-DFIREFLY_EFFECTS_FOLDER="@0@"'.format(effects_folder), dependencies: core_dep)
effects_dep = declare_dependency(link_with: effects_library, dependencies: [core_dep, dependency('dl')])

# The build tree gets a link where an installation has the shipped effects.
run_command('mkdir', '-p', meson.project_build_root() / get_option('datadir') / 'firefly', check: true)
run_command('ln', '-sfnT', meson.project_source_root() / 'shaders', meson.project_build_root() / effects_folder,
  check: true)
install_subdir('../../shaders', install_dir: effects_folder, strip_directory: true, exclude_directories: 'vertex')
