harness_deps = [dependency('egl'), dependency('gl'), dependency('x11'), dependency('libpng'), cc.find_library('m')]
bench_harness_dep = declare_dependency(include_directories: [src_include, '.'], dependencies: harness_deps,
  link_with: static_library('harness', 'harness/harness.c', 'harness/pbuffer.c', 'harness/window.c',
    include_directories: src_include, dependencies: harness_deps))

wide = executable('wide', 'wide/calls.c', 'wide/draws.c', 'wide/fill.c', 'wide/geometry.c', 'wide/glsl.c',
  'wide/grid.c', 'wide/main.c', 'wide/pixels.c', 'wide/props.c', 'wide/shaders.c', 'wide/shadows.c',
  'wide/sizes.c', 'wide/targets.c', 'wide/textures.c', 'wide/vertex_shaders.c', dependencies: bench_harness_dep)
executable('effects', 'effects.c', dependencies: [bench_harness_dep, effects_dep])
executable('compile', 'compile.c', dependencies: bench_harness_dep)
executable('contexts', 'contexts.c', dependencies: [bench_harness_dep, dependency('threads')])
executable('programs', 'programs.c', dependencies: [bench_harness_dep, vertex_samples_dep])

# Without libGL, which would bring in Xlib: a headless program does not pay for that.
startup = executable('startup', 'startup.c', 'harness/pbuffer.c', include_directories: src_include,
  dependencies: [dependency('egl'), dependency('opengl')])

shared_library('gauge', 'gauge.c', include_directories: src_include, link_args: '-Wl,-soname,libGLX_gauge.so.0')

executable('objects', 'objects.c', dependencies: [bench_harness_dep, vertex_samples_dep])
test('bench', find_program('check.sh'), args: [firefly_command, wide, startup], depends: products,
  suite: 'bench')
