test('stored_files', find_program('check.sh'), args: firefly_command, depends: products, suite: 'stored')
test('stored_vertex', executable('vertex', 'vertex.c', dependencies: harness_dep), args: files('flow.vsh'),
  suite: 'stored')
