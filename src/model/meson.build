system_deps += dependency('json-c', static: true)
core_sources += files('advice.c', 'blame.c', 'cache.c', 'constants.c', 'cycles.c', 'equations.c', 'hud.c', 'json.c',
  'model.c', 'power.c', 'profile.c', 'report.c', 'save.c')
core_sources += custom_target(input: ['embed.py', 'page.html'], output: 'page.inc', capture: true,
  command: [find_program('python3'), '@INPUT@'])
