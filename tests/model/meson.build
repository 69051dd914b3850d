test('model_figures', executable('figures', 'figures.c', dependencies: [core_dep, test_dep]), suite: 'model')
foreach name : ['advice', 'counts', 'savings', 'texels']
  test('model_' + name, executable(name, name + '.c', dependencies: harness_dep), suite: 'model',
    env: {'FIREFLY_REPORT': meson.current_build_dir() / name + '.json', 'TEST_LOCALES': locale_folder},
    depends: turkish, timeout: 120)
endforeach
test('model_hud', executable('hud', 'hud.c', dependencies: harness_dep), suite: 'model', env: {'FIREFLY_HUD': '1'})
test('model_reports', find_program('python3'), suite: 'model', depends: products, timeout: 300,
  args: [files('reports.py'), firefly_command, executable('program', 'program.c', dependencies: harness_dep)])
