scene_sources = files('geometry.c', 'state.c', 'textures.c')
if not have_osmesa
  subdir_done()
endif

scene_library = static_library('scenes', 'main.c', 'programs.c', 'shadows.c', scene_sources,
  include_directories: src_include, dependencies: test_dep)
scenes = executable('scenes', link_whole: scene_library, link_with: osmesa_library, dependencies: system_deps)
compare_scenes = find_program('compare.py')
test('same_bits', compare_scenes, args: ['same-bits', scenes, '--count', '150'], depends: products,
  suite: 'gl', timeout: 120)

system_osmesa = dependency('osmesa', required: false)
if system_osmesa.found()
  peer = executable('scenes-peer', link_whole: scene_library, dependencies: [system_osmesa, system_deps])
  test('against_llvmpipe', compare_scenes, args: ['llvmpipe', scenes, peer], depends: products,
    suite: 'scenes', timeout: 240)
endif
