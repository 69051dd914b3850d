# libFuzzer targets. docs/programs.md says how to run them. Without the option they are only compiled.
foreach name : ['arb_vertex', 'arb_fragment', 'vertex_unit']
  language = '-DLANGUAGE=PROGRAM_' + name.to_upper()
  if get_option('fuzzers')
    executable('fuzz_' + name, 'assembler.c', c_args: language, link_args: '-fsanitize=fuzzer', dependencies: core_dep)
  elif name == 'vertex_unit'
    static_library('fuzz_' + name, 'assembler.c', c_args: language, include_directories: src_include)
  endif
endforeach
