# What every front door shares.
winsys_library = static_library('winsys', 'config.c', 'context.c', 'drawable.c', dependencies: [gl_dep, effects_dep])
winsys_dep = declare_dependency(link_with: winsys_library, dependencies: [gl_dep, effects_dep])

# The libglvnd vendor.
vendor_sources = files('egl/config.c', 'egl/context.c', 'egl/display.c', 'egl/error.c', 'egl/object.c', 'egl/surface.c',
  'egl/sync.c', 'egl/vendor.c')
glvnd_dep = dependency('libglvnd')
vendor_deps = [winsys_dep, glvnd_dep]

x11_deps = []
have_x11 = true
foreach name : ['x11', 'x11-xcb', 'xcb', 'xcb-shm']
  x11_deps += dependency(name, required: get_option('x11'))
  have_x11 = have_x11 and x11_deps[-1].found()
endforeach
if have_x11
  vendor_deps += x11_deps
  vendor_sources += files('x11/connection.c', 'x11/format.c', 'x11/hotkey.c', 'x11/link.c', 'x11/presenter.c',
    'x11/request.c', 'x11/sniffer.c', 'x11/target.c', 'glx/config.c', 'glx/context.c', 'glx/display.c',
    'glx/drawable.c', 'glx/font.c', 'glx/query.c', 'glx/screen.c', 'glx/vendor.c', 'egl/x11.c')
endif

drm_dep = dependency('libdrm', static: true, required: get_option('kms'))
have_kms = drm_dep.found()
if have_kms
  vendor_deps += drm_dep
  vendor_sources += files('kms/output.c', 'kms/target.c', 'kms/terminal.c')
endif

osmesa_option = get_option('osmesa').require(import('fs').exists(get_option('gl_registry')),
  error_message: '-Dgl_registry must name gl.xml')
have_osmesa = cc.has_header('GL/osmesa.h', required: osmesa_option)
osmesa_sources = files('osmesa/depth.c', 'osmesa/osmesa.c', 'osmesa/target.c')
if have_osmesa
  vendor_deps += declare_dependency(link_whole: static_library('osmesa', osmesa_sources, c_args: '-ftree-vectorize',
    dependencies: winsys_dep))
endif

door_macros = []
foreach name, built : {'X11': have_x11, 'KMS': have_kms, 'OSMESA': have_osmesa}
  door_macros += built ? ['-DFIREFLY_' + name] : []
endforeach
doors_dep = declare_dependency(compile_args: door_macros)
vendor_deps += doors_dep
