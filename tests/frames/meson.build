frames = executable('frames', 'main.c', 'draws.c', 'later.c', 'looks.c', 'sprites.c', 'transfers.c', 'world.c',
  scene_sources, dependencies: harness_dep)
test('frames', frames, suite: 'gl', timeout: 120)
