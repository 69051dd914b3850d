core_sources += files('buffer.c', 'compare.c', 'object.c', 'outline.c', 'pose.c', 'recording.c')
