core_sources += files('assemble.c', 'bind.c', 'buffer.c', 'capture.c', 'command_list.c', 'context.c', 'large_draw.c', 'marks.c', 'draw.c', 'dump.c',
  'feedback.c', 'filter.c', 'fixed_function.c',
  'mesh.c', 'mesh_part.c', 'pass.c', 'resource.c', 'snapshot.c', 'tally.c', 'transfer.c',
  'usage.c')
