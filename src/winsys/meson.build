winsys_library = static_library('winsys', 'context.c', 'drawable.c', dependencies: gl_dep)
winsys_dep = declare_dependency(link_with: winsys_library, dependencies: gl_dep)
