project('firefly', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c17', 'warning_level=2', 'werror=true', 'optimization=2', 'debug=true',
    'b_ndebug=true'])

cc = meson.get_compiler('c')

# Contracted multiply-adds would make the picture depend on the instruction set.
add_project_arguments('-D_GNU_SOURCE', '-DFIREFLY_VERSION="@0@"'.format(meson.project_version()),
  '-ffp-contract=off', '-fno-math-errno', '-fno-strict-aliasing', '-fvisibility=hidden',
  '-Wshadow', '-Wvla', '-Wmissing-prototypes', language: 'c')
if get_option('b_sanitize') != 'none'
  add_project_arguments('-DFIREFLY_SANITIZED', language: 'c')
endif

wide_kernels = host_machine.cpu_family() == 'x86_64' and get_option('simd') == 'all'
if wide_kernels
  add_project_arguments('-DFIREFLY_WIDE_KERNELS', language: 'c')
endif

# Prefetching for a write. Every x86-64 CPU runs the instruction, if only as a no-op.
add_project_arguments(cc.get_supported_arguments('-mprfchw'), language: 'c')

src_include = include_directories('src')
vertex_samples_dep = declare_dependency(include_directories: 'include',
  compile_args: '-DVERTEX_SAMPLES="@0@"'.format(meson.project_source_root() / 'shaders/vertex'))
# Every library but libc's and X11's is linked statically and hidden, so that neither it nor a program's own copy
# can stand in for the other.
system_deps = [dependency('threads'), dependency('libxxhash', static: true), cc.find_library('m')]

# Installed, the libraries go in a folder of their own, where no program finds them unless it is asked to.
driver_folder = get_option('libdir') / 'firefly'

subdir('src')

# The products are declared here so that they land at the top of the build folder. libglvnd unloads its vendors
# while workers may be running, so the code has to stay.
library_options = {}
foreach name : ['driver', 'vendor', 'osmesa']
  map = meson.project_source_root() / 'src/loader' / name + '.map'
  library_options += {name: {'install': true, 'install_dir': driver_folder, 'link_depends': map,
    'link_args': ['-Wl,-z,nodelete', '-Wl,-Bsymbolic', '-Wl,--version-script=' + map]
      + (name == 'vendor' ? ['-Wl,-soname,libGLX_firefly.so.0'] : [])}}
endforeach

driver_library = shared_library('firefly-driver', vendor_sources, tool_sources, dependencies: vendor_deps,
  kwargs: library_options['driver'])
firefly_library = shared_library('firefly', preload_sources, dependencies: [loader_dep, glvnd_dep, doors_dep],
  kwargs: library_options['vendor'])

# libGLX opens its vendor by this name, and libEGL through the manifest.
run_command('ln', '-sfT', 'libfirefly.so', meson.project_build_root() / 'libGLX_firefly.so.0', check: true)
install_symlink('libGLX_firefly.so.0', pointing_to: 'libfirefly.so', install_dir: driver_folder)
configure_file(input: 'src/loader/firefly.json.in', output: 'firefly.json',
  configuration: {'folder': manifest_is_movable ? '.' : meson.project_build_root()})

if have_osmesa
  osmesa_library = shared_library('OSMesa', osmesa_front_sources, dependencies: loader_dep, soversion: '8',
    kwargs: library_options['osmesa'])
endif

firefly_command = executable('firefly', cli_sources, dependencies: cli_deps, install: true,
  c_args: '-DFIREFLY_DRIVER_FROM_COMMAND="../@0@"'.format(driver_folder))

products = [driver_library, firefly_library, firefly_command] + (have_osmesa ? [osmesa_library] : [])
alias_target('products', products)

install_headers('include/GL/firefly.h', subdir: 'GL')
install_subdir('shaders/vertex', install_dir: get_option('datadir') / 'firefly')
install_data('examples/mujoco_dask.py', install_dir: get_option('datadir') / 'firefly/examples')
install_data('CHANGELOG.md', install_dir: get_option('datadir') / 'doc/firefly')
install_man('docs/firefly.1')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/firefly', strip_directory: true,
  exclude_files: 'firefly.1')
import('pkgconfig').generate(name: 'firefly', description: 'The header and libraries of the Firefly OpenGL driver',
  variables: ['driverdir=${prefix}' / driver_folder, 'driver=${driverdir}/libfirefly.so'])

cmocka_dep = dependency('cmocka', required: get_option('tests'))
if cmocka_dep.found()
  subdir('tests')
  subdir('bench')
  subdir('examples')
endif
