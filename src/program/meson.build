core_sources += files(
  'arb_binding.c',
  'arb_operand.c',
  'arb_parse.c',
  'assemble.c',
  'assembly.c',
  'emit.c',
  'graph.c',
  'lexer.c',
  'lower.c',
  'lower_arithmetic.c',
  'unit_arithmetic.c',
  'unit_flow.c',
  'unit_operand.c',
  'unit_parse.c',
  'unit_patterns.c',
)
kernel_sources += files('run.c')
