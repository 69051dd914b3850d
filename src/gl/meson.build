gl_tables = files(
  'api/context.api',
  'api/list.api',
  'api/vertex.api',
  'api/texture.api',
  'api/pixel.api',
  'api/framebuffer.api',
  'api/imaging.api',
  'api/object.api',
  'api/program.api',
  'api/shader.api',
  'api/state.api',
)

gl_sources = files(
  'attributes.c',
  'context.c',
  'debug.c',
  'error.c',
  'identity.c',
  'label.c',
  'names.c',
  'query.c',
  'rows.c',
  'sync.c',
  'validate.c',
  'values.c',
  'framebuffer/access.c',
  'framebuffer/attach.c',
  'framebuffer/buffers.c',
  'framebuffer/object.c',
  'framebuffer/view.c',
  'list/geometry.c',
  'list/list.c',
  'object/lod.c',
  'object/object.c',
  'pixel/accum.c',
  'pixel/array.c',
  'pixel/command.c',
  'pixel/draw.c',
  'pixel/read.c',
  'pixel/state.c',
  'shader/object.c',
  'shader/program.c',
  'shader/query.c',
  'shader/uniform.c',
  'state/bindings.c',
  'state/blend.c',
  'state/clamp.c',
  'state/clear.c',
  'state/depth_stencil.c',
  'state/fragment.c',
  'state/hints.c',
  'state/lighting.c',
  'state/program.c',
  'state/rasterizer.c',
  'state/stages.c',
  'state/transform.c',
  'state/viewport.c',
  'texture/environment.c',
  'texture/format.c',
  'texture/generation.c',
  'texture/image.c',
  'texture/mipmap.c',
  'texture/object.c',
  'texture/palette.c',
  'texture/parameter.c',
  'texture/query.c',
  'texture/s3tc.c',
  'texture/sampler.c',
  'texture/storage.c',
  'texture/unit.c',
  'texture/upload.c',
  'texture/view.c',
  'vertex/array_object.c',
  'vertex/arrays.c',
  'vertex/buffer.c',
  'vertex/draw.c',
  'vertex/eval.c',
  'vertex/feedback.c',
  'vertex/immediate.c',
  'vertex/map.c',
  'vertex/material.c',
  'vertex/raster.c',
  'vertex/routes.c',
  'vertex/store.c',
  'vertex/topic.c',
)

# These loops rely on the compiler's vectoriser. Memory limits them, so AVX-512 would add nothing.
pixel_row_optimization = get_option('b_sanitize') == 'none' ? '-O3' : '-O1'
pixel_row_libraries = []
foreach name, flags : instruction_sets
  if name != 'avx512'
    pixel_row_libraries += static_library('pixel-rows-' + name,
      'pixel/pack.c', 'pixel/rows.c', 'pixel/unpack.c',
      c_args: flags + ['-DSIMD_NAME=' + name, pixel_row_optimization, '-fno-trapping-math', '-Wno-psabi'],
      include_directories: src_include)
  endif
endforeach

gl_generated = {}
foreach name : ['commands.h', 'entries.c', 'exports.c']
  gl_generated += {name: custom_target(name, input: gl_tables, output: name,
    command: [find_program('generate/generate.py'), '@OUTPUT@', '@INPUT@'],
    depend_files: 'generate/table.py', env: {'PYTHONDONTWRITEBYTECODE': '1'})}
endforeach

# The gl* symbols, for tests that link the driver's archives.
gl_exports = gl_generated['exports.c']

gl_include = include_directories('../../include')
gl_library = static_library('gl', gl_sources, gl_generated['commands.h'], gl_generated['entries.c'],
  include_directories: gl_include, dependencies: core_dep, link_whole: pixel_row_libraries)
gl_dep = declare_dependency(link_with: gl_library, sources: gl_generated['commands.h'],
  include_directories: gl_include, dependencies: core_dep)
