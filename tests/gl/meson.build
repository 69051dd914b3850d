# Each name is a cmocka program, NAME.c, on harness.h.
gl_tests = []
gl_tests += ['arrays', 'feedback', 'lists', 'submission']
gl_tests += ['color_programs', 'drawable']
gl_tests += ['filtering', 'overdraw', 'rasterization', 'shadow_maps']
gl_tests += ['framebuffers', 'image_fuzz', 'pixel_formats', 'pixel_rectangles', 'texture_environments', 'textures']
gl_tests += ['formats', 'packed_textures', 'parallelism', 'stream', 'uploads']
gl_tests += ['vertex_textures', 'vertex_unit']
gl_tests += ['array_objects', 'buffer_ranges', 'es', 'later_state', 'shader_drawing', 'shader_objects', 'uniforms']
gl_tests += ['level_of_detail', 'objects', 'reuse']
gl_tests += ['attribute_stacks', 'entry_points', 'errors', 'fragment_tests', 'hidden_extensions', 'initial_state',
  'matrices', 'names', 'program_objects']

harness_library = static_library('harness', 'harness.c', 'probe.c', gl_exports, dependencies: [winsys_dep, test_dep])
harness_dep = declare_dependency(link_with: harness_library, dependencies: [winsys_dep, test_dep, vertex_samples_dep],
  compile_args: ['-DGL_HEADERS="@0@"'.format(dependency('gl').get_variable('includedir') / 'GL'),
    '-DSHADERS="@0@"'.format(meson.project_source_root() / 'shaders')])

foreach name : gl_tests
  test(name, executable(name.underscorify(), name + '.c', dependencies: harness_dep), suite: 'gl', timeout: 120)
endforeach

texture_clamp = executable('texture_clamp', 'texture_clamp.c', dependencies: harness_dep)
foreach mode : ['border', 'edge']
  test('texture_clamp_' + mode, texture_clamp, suite: 'gl', env: {'FIREFLY_CLAMP': mode})
endforeach
