# What every front door shares.
winsys_library = static_library('winsys', 'config.c', 'context.c', 'drawable.c', dependencies: gl_dep)
winsys_dep = declare_dependency(link_with: winsys_library, dependencies: gl_dep)

# The libglvnd vendor.
vendor_sources = files('preload.c')
vendor_deps = [winsys_dep, dependency('dl'), dependency('libglvnd').partial_dependency(includes: true, compile_args: true)]

x11_deps = []
have_x11 = true
foreach name : ['x11', 'xcb', 'xcb-shm']
  x11_deps += dependency(name, required: get_option('x11'))
  have_x11 = have_x11 and x11_deps[-1].found()
endforeach
if have_x11
  vendor_deps += declare_dependency(dependencies: x11_deps, compile_args: '-DFIREFLY_X11')
  vendor_sources += files('x11/connection.c', 'x11/format.c', 'x11/target.c', 'glx/config.c', 'glx/context.c',
    'glx/display.c', 'glx/drawable.c', 'glx/font.c', 'glx/query.c', 'glx/vendor.c')
endif
