/* Which versions of OpenGL and OpenGL ES have a command, a name or an extension. */
#pragma once

/* A context is exactly one of these. */
enum gl_version { VERSION_GL_1_3 = 1, VERSION_GL_1_5 = 2, VERSION_GL_2_1 = 4, VERSION_ES_2_0 = 8 };

/* Sets of them, to be joined with |. Each version includes its extensions. */
enum {
    IN_GL_2_1 = VERSION_GL_2_1,
    IN_GL_1_5 = VERSION_GL_1_5 | IN_GL_2_1,
    IN_GL = VERSION_GL_1_3 | IN_GL_1_5,
    IN_ES = VERSION_ES_2_0,
    IN_ALL = IN_GL | IN_ES,
};
