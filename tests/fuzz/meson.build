# libFuzzer targets. docs/testing.md says how to run them. Without the option they are only compiled.
fuzzers = {
  'calls': {'source': 'calls.c', 'needs': robust_dep},
  'constants': {'source': 'constants.c'},
  'report': {'source': ['report.c', summary_source]},
  'script': {'source': 'script.c', 'needs': effects_dep},
  'table': {'source': 'table.c', 'needs': effects_dep},
  'settings': {'source': 'settings.c'},
  'glsl_preprocessor': {'source': 'glsl.c', 'flags': '-DPREPROCESS'},
  'glsl_parser': {'source': 'glsl.c', 'flags': '-DSHADERS=1', 'needs': glsl_runner_dep},
  'glsl_linker': {'source': 'glsl.c', 'flags': '-DSHADERS=RUNNER_MAX_TEXTS', 'needs': glsl_runner_dep},
}
foreach name : ['arb_vertex', 'arb_fragment', 'vertex_unit']
  fuzzers += {name: {'source': 'assembler.c', 'flags': '-DLANGUAGE=PROGRAM_' + name.to_upper()}}
endforeach

foreach name, fuzzer : fuzzers
  how = {'c_args': fuzzer.get('flags', []), 'dependencies': [fuzzer.get('needs', core_dep), test_dep]}
  if get_option('fuzzers')
    program = executable('fuzz_' + name, fuzzer['source'], link_args: '-fsanitize=fuzzer', kwargs: how)
    test('fuzz_' + name, program, args: ['-seed=1', '-runs=500', '-len_control=0', '-max_len=200'], suite: 'fuzz')
  else
    static_library('fuzz_' + name, fuzzer['source'], kwargs: how)
  endif
endforeach
