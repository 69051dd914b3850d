piglit_shim = shared_module('without-glsl', 'without_glsl.c', name_prefix: '')
