# These use the built libraries as programs do. Those that need an X server start their own.
preloaded = {'LD_PRELOAD': firefly_library.full_path(), 'FIREFLY_SWAP_INTERVAL': ''}
probe_dep = declare_dependency(sources: '../gl/probe.c', include_directories: src_include,
  dependencies: [test_dep, system_deps])
egl_deps = [probe_dep, dependency('egl'), dependency('opengl')]

test('settings', executable('settings', 'settings.c', dependencies: [core_dep, test_dep]), suite: 'winsys')
egl_test = executable('egl', 'egl.c', dependencies: [egl_deps, dependency('dl')])
foreach version : ['1.5', '2.1']
  test('egl-' + version, egl_test, env: preloaded + {'FIREFLY_GL_VERSION': version}, depends: products, suite: 'winsys')
endforeach

if have_osmesa
  test('osmesa', executable('osmesa', 'osmesa.c', dependencies: probe_dep, link_with: osmesa_library),
    depends: products, suite: 'winsys')
endif

if have_kms
  kms_test = executable('kms', 'kms.c', 'fake_card.c', export_dynamic: true, dependencies: [egl_deps, drm_dep])
  test('kms', kms_test, env: preloaded, depends: products, suite: 'winsys')
  executable('kms_emulated', 'kms_emulated.c', dependencies: [egl_deps, drm_dep])  # for scripts/kms-emulated
endif

if have_x11
  window_deps = [egl_deps, dependency('glx'), x11_deps]
  foreach name : ['present', 'contexts', 'faults', 'waiting', 'hotkey']
    program = executable(name, name + '.c', 'window.c', export_dynamic: true, dependencies: window_deps)
    test(name, program, env: preloaded, depends: products, suite: 'winsys', timeout: 120)
    if name == 'contexts'
      test('contexts-2.1', program, env: preloaded + {'FIREFLY_GL_VERSION': '2.1'}, depends: products,
        suite: 'winsys', timeout: 120)
    elif name in ['present', 'waiting']
      test(name + '-plainly', program, env: preloaded + {'FIREFLY_DEBUG': 'no-shm', 'FIREFLY_THREADS': '0'},
        depends: products, suite: 'winsys', timeout: 120)
    endif
  endforeach
endif
