# These programs have no sanitizer or one of their own, so they cannot load a sanitized driver.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

sdl_dep = dependency('sdl2', required: false)
if have_x11 and sdl_dep.found()
  test('loader_programs', find_program('programs.sh'), args: meson.project_build_root(), suite: 'programs',
    depends: [products, executable('sdl_program', 'sdl_program.c', dependencies: sdl_dep)], timeout: 120)
endif

system_osmesa = dependency('osmesa', required: false)
if not have_osmesa or not system_osmesa.found()
  subdir_done()
endif

early_library = shared_library('early', 'early.c', dependencies: dependency('egl'))
loader_programs = [
  shared_library('json-c', 'plugin.c', soversion: '5', c_args: '-fno-inline'),
  executable('osmesa_program', 'osmesa_program.c', dependencies: system_osmesa, link_args: '-Wl,-z,now'),
]
asan = ['-fsanitize=address']
egl_variants = {
  '': {},
  '-early': {'link_with': early_library, 'override_options': ['b_asneeded=false']},
  '-own-copies': {'sources': 'own_copies.c', 'export_dynamic': true, 'build_rpath': meson.current_build_dir()},
  '-sanitized': {'c_args': asan, 'link_args': asan},
  '-sanitized-own-options': {'c_args': asan + ['-DOWN_SANITIZER_OPTIONS'], 'link_args': asan, 'export_dynamic': true},
}
foreach suffix, options : egl_variants
  loader_programs += executable('egl_program' + suffix, 'egl_program.c', kwargs: options,
    dependencies: [dependency('egl'), dependency('opengl'), dependency('dl')])
endforeach
test('loader_headless', find_program('headless.sh'), args: meson.project_build_root(), suite: 'programs',
  depends: [products, loader_programs], timeout: 120)
