kernel_sources += files('black_light.c', 'cache.c', 'combine.c', 'compile.c', 'coverage.c', 'float_output.c',
  'floats.c', 'fog.c', 'interpolate.c', 'key.c', 'output.c', 'pixels.c', 'program.c', 'state.c', 'tables.c',
  'targets.c', 'texture.c', 'unscaled.c', 'variant.c')
kernel_sources += files('color_code.c', 'color_varyings.c', 'compaction.c', 'program_colors.c', 'program_samples.c', 'solid.c')
