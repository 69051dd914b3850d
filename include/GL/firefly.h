/* Firefly's OpenGL extensions. Each has a specification in docs/extensions/. */
#ifndef GL_FIREFLY_H
#define GL_FIREFLY_H

#include <GL/gl.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef GL_FIREFLY_vertex_unit
#define GL_FIREFLY_vertex_unit 1
#define GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY 0x7F00
#define GL_PROGRAM_PATTERNS_FIREFLY 0x7F01
#define GL_PROGRAM_MAD_PATTERNS_FIREFLY 0x7F02
#endif

#ifdef __cplusplus
}
#endif

#endif
