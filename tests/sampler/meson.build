# These call the baseline's kernels, with no context and no pass.
foreach name : ['sampler', 'texels']
  test(name, executable(name, name + '.c', dependencies: [core_dep, kernel_dep, test_dep]), suite: 'gl')
endforeach
