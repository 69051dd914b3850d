scene_sources = files('geometry.c', 'shaders.c', 'state.c', 'textures.c')
if not have_osmesa
  subdir_done()
endif

scene_library = static_library('scenes', 'main.c', 'programs.c', 'shadows.c', 'targets.c', scene_sources,
  include_directories: src_include, dependencies: test_dep)
scenes_dep = declare_dependency(link_whole: scene_library, include_directories: src_include,
  dependencies: [test_dep, system_deps])
scenes = executable('scenes', 'osmesa.c', link_with: osmesa_library, dependencies: scenes_dep)
compare_scenes = find_program('compare.py')
test('same_bits', compare_scenes, args: ['same-bits', scenes, '--count', '150'], depends: products,
  suite: 'gl', timeout: 120)

system_osmesa = dependency('osmesa', required: false)
if system_osmesa.found()
  peer = executable('scenes-peer', 'osmesa.c', dependencies: [system_osmesa, scenes_dep])
  test('against_llvmpipe', compare_scenes, args: ['llvmpipe', scenes, peer], depends: products,
    suite: 'scenes', timeout: 240)

  # OSMesa has no OpenGL ES. With EGL, one program serves for both drivers.
  es = executable('scenes-es', 'egl.c', dependencies: [dependency('egl'), dependency('gl'), scenes_dep])
  test('es_against_llvmpipe', firefly_command, depends: products, suite: 'scenes', timeout: 240,
    args: ['run', compare_scenes.full_path(), 'llvmpipe', es, es, '--count', '30'])
endif
