# The front libraries take only a few helpers from the core's archive, and so need only libc.
loader_library = static_library('loader', 'load.c', 'select.c', 'system.c', include_directories: src_include)
loader_dep = declare_dependency(link_with: loader_library, dependencies: [core_dep, dependency('dl')])

preload_sources = files('preload.c', 'vendor.c')

if have_osmesa
  osmesa_front_sources = [files('osmesa.c'), custom_target(output: 'osmesa_exports.h', capture: true,
    input: [get_option('gl_registry'), '../../include/GL/firefly.h'],
    command: [find_program('osmesa_exports.py'), '@INPUT@'])]
endif

# libEGL takes a relative path from the manifest's folder since 1.5, and from the current folder before that.
manifest_is_movable = glvnd_dep.version().version_compare('>= 1.5')
configure_file(input: 'firefly.json.in', output: 'firefly.json', install_dir: driver_folder,
  configuration: {'folder': manifest_is_movable ? '.' : get_option('prefix') / driver_folder})
