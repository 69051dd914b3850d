core_sources += files('workers.c')
