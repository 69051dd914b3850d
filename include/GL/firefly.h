/* Firefly's OpenGL extensions. Each has a specification in docs/extensions/. */
#ifndef GL_FIREFLY_H
#define GL_FIREFLY_H

#include <GL/gl.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef GL_FIREFLY_vertex_unit
#define GL_FIREFLY_vertex_unit 1
#define GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY 0x7F00
#define GL_PROGRAM_PATTERNS_FIREFLY 0x7F01
#define GL_PROGRAM_MAD_PATTERNS_FIREFLY 0x7F02
typedef GLint(GLAPIENTRY *PFNGLGETPROGRAMSYMBOLFIREFLYPROC)(GLenum target, const char *name);
#ifdef GL_GLEXT_PROTOTYPES
GLAPI GLint GLAPIENTRY glGetProgramSymbolFIREFLY(GLenum target, const char *name);
#endif
#endif

#ifndef GL_FIREFLY_halt
#define GL_FIREFLY_halt 1
typedef void(GLAPIENTRY *PFNGLHALTFIREFLYPROC)(void);
#ifdef GL_GLEXT_PROTOTYPES
GLAPI void GLAPIENTRY glHaltFIREFLY(void);
#endif
#endif

#ifndef GL_FIREFLY_object
#define GL_FIREFLY_object 1
#define GL_STATIC_OBJ_FIREFLY 0x7F10
#define GL_DYNAMIC_OBJ_FIREFLY 0x7F11
#define GL_OBJ_FIREFLY 0x7F12
#define GL_CURRENT_OBJ_FIREFLY 0x7F13
#define GL_CURRENT_OBJ_MODE_FIREFLY 0x7F14
#define GL_OBJ_BUDGET_FIREFLY 0x7F15
#define GL_OBJ_MEMORY_FIREFLY 0x7F16
#define GL_OBJ_TOLERANCE_FIREFLY 0x7F17
#define GL_OBJ_MAX_AGE_FIREFLY 0x7F18
#define GL_OBJ_BOUNDS_FIREFLY 0x7F19
#define GL_OBJ_DEPTH_FIREFLY 0x7F1A
#define GL_OBJ_SPEED_FIREFLY 0x7F1B
#define GL_OBJ_CLASS_FIREFLY 0x7F1C
#define GL_OBJ_OUTCOME_FIREFLY 0x7F1D
#define GL_OBJ_HAS_BUFFER_FIREFLY 0x7F1E
#define GL_STILL_FIREFLY 0x7F1F
#define GL_TRANSLATING_FIREFLY 0x7F20
#define GL_SLOW_FIREFLY 0x7F21
#define GL_MOVING_FIREFLY 0x7F22
#define GL_DRAWN_FIREFLY 0x7F23
#define GL_BUFFERED_FIREFLY 0x7F24
#define GL_REUSED_FIREFLY 0x7F25
#define GL_SHIFTED_FIREFLY 0x7F26
typedef void(GLAPIENTRY *PFNGLGENOBJSFIREFLYPROC)(GLsizei count, GLuint *names);
typedef void(GLAPIENTRY *PFNGLDELETEOBJSFIREFLYPROC)(GLsizei count, const GLuint *names);
typedef GLboolean(GLAPIENTRY *PFNGLISOBJFIREFLYPROC)(GLuint name);
typedef void(GLAPIENTRY *PFNGLBEGINOBJFIREFLYPROC)(GLenum mode, GLuint name);
typedef void(GLAPIENTRY *PFNGLENDOBJFIREFLYPROC)(void);
typedef GLboolean(GLAPIENTRY *PFNGLREUSEOBJFIREFLYPROC)(GLuint name);
typedef void(GLAPIENTRY *PFNGLOBJPARAMETERIFIREFLYPROC)(GLuint name, GLenum pname, GLint params);
typedef void(GLAPIENTRY *PFNGLOBJPARAMETERFFIREFLYPROC)(GLuint name, GLenum pname, GLfloat params);
typedef void(GLAPIENTRY *PFNGLOBJPARAMETERIVFIREFLYPROC)(GLuint name, GLenum pname, const GLint *params);
typedef void(GLAPIENTRY *PFNGLOBJPARAMETERFVFIREFLYPROC)(GLuint name, GLenum pname, const GLfloat *params);
typedef void(GLAPIENTRY *PFNGLGETOBJPARAMETERIVFIREFLYPROC)(GLuint name, GLenum pname, GLint *result);
typedef void(GLAPIENTRY *PFNGLGETOBJPARAMETERFVFIREFLYPROC)(GLuint name, GLenum pname, GLfloat *result);
#ifdef GL_GLEXT_PROTOTYPES
GLAPI void GLAPIENTRY glGenObjsFIREFLY(GLsizei count, GLuint *names);
GLAPI void GLAPIENTRY glDeleteObjsFIREFLY(GLsizei count, const GLuint *names);
GLAPI GLboolean GLAPIENTRY glIsObjFIREFLY(GLuint name);
GLAPI void GLAPIENTRY glBeginObjFIREFLY(GLenum mode, GLuint name);
GLAPI void GLAPIENTRY glEndObjFIREFLY(void);
GLAPI GLboolean GLAPIENTRY glReuseObjFIREFLY(GLuint name);
GLAPI void GLAPIENTRY glObjParameteriFIREFLY(GLuint name, GLenum pname, GLint params);
GLAPI void GLAPIENTRY glObjParameterfFIREFLY(GLuint name, GLenum pname, GLfloat params);
GLAPI void GLAPIENTRY glObjParameterivFIREFLY(GLuint name, GLenum pname, const GLint *params);
GLAPI void GLAPIENTRY glObjParameterfvFIREFLY(GLuint name, GLenum pname, const GLfloat *params);
GLAPI void GLAPIENTRY glGetObjParameterivFIREFLY(GLuint name, GLenum pname, GLint *result);
GLAPI void GLAPIENTRY glGetObjParameterfvFIREFLY(GLuint name, GLenum pname, GLfloat *result);
#endif
#endif

#ifndef GL_FIREFLY_lod
#define GL_FIREFLY_lod 1
#define GL_MAX_LOD_LEVELS_FIREFLY 0x7F30
#define GL_OBJ_LOD_LEVEL_FIREFLY 0x7F31
#define GL_OBJ_LOD_LEVELS_FIREFLY 0x7F32
#define GL_OBJ_LOD_DEPTHS_FIREFLY 0x7F33
#define GL_OBJ_LOD_CENTER_FIREFLY 0x7F34
#define GL_OBJ_LOD_HYSTERESIS_FIREFLY 0x7F35
#define GL_OBJ_LOD_SPEED_FIREFLY 0x7F36
typedef void(GLAPIENTRY *PFNGLOBJLODDEPTHSFIREFLYPROC)(GLuint name, GLsizei count, const GLfloat *depths);
typedef void(GLAPIENTRY *PFNGLCALLLODLISTSFIREFLYPROC)(GLsizei count, const GLuint *lists);
typedef void(GLAPIENTRY *PFNGLDRAWLODELEMENTSFIREFLYPROC)(GLenum mode, const GLsizei *counts, GLenum type,
                                                          const void *const *indices, GLsizei levels);
#ifdef GL_GLEXT_PROTOTYPES
GLAPI void GLAPIENTRY glObjLodDepthsFIREFLY(GLuint name, GLsizei count, const GLfloat *depths);
GLAPI void GLAPIENTRY glCallLodListsFIREFLY(GLsizei count, const GLuint *lists);
GLAPI void GLAPIENTRY glDrawLodElementsFIREFLY(GLenum mode, const GLsizei *counts, GLenum type,
                                               const void *const *indices, GLsizei levels);
#endif
#endif

/* The commands of GL_FIREFLY_halt, GL_FIREFLY_object and GL_FIREFLY_lod. */
typedef struct FireflyCommands {
    PFNGLHALTFIREFLYPROC Halt;
    PFNGLGENOBJSFIREFLYPROC GenObjs;
    PFNGLDELETEOBJSFIREFLYPROC DeleteObjs;
    PFNGLISOBJFIREFLYPROC IsObj;
    PFNGLBEGINOBJFIREFLYPROC BeginObj;
    PFNGLENDOBJFIREFLYPROC EndObj;
    PFNGLREUSEOBJFIREFLYPROC ReuseObj;
    PFNGLOBJPARAMETERIFIREFLYPROC ObjParameteri;
    PFNGLOBJPARAMETERFFIREFLYPROC ObjParameterf;
    PFNGLOBJPARAMETERIVFIREFLYPROC ObjParameteriv;
    PFNGLOBJPARAMETERFVFIREFLYPROC ObjParameterfv;
    PFNGLGETOBJPARAMETERIVFIREFLYPROC GetObjParameteriv;
    PFNGLGETOBJPARAMETERFVFIREFLYPROC GetObjParameterfv;
    PFNGLOBJLODDEPTHSFIREFLYPROC ObjLodDepths;
    PFNGLCALLLODLISTSFIREFLYPROC CallLodLists;
    PFNGLDRAWLODELEMENTSFIREFLYPROC DrawLodElements;
} FireflyCommands;

typedef void (*FireflyFunction)(void);
typedef FireflyFunction (*FireflyGetProcAddress)(const char *name);

static inline GLboolean fireflyLoadWith(FireflyCommands *commands, FireflyGetProcAddress find)
{
    const char *extensions = (const char *)glGetString(GL_EXTENSIONS);
    memset(commands, 0, sizeof *commands);
    if (!extensions || !strstr(extensions, "GL_FIREFLY_halt ") || !strstr(extensions, "GL_FIREFLY_object ") ||
        !strstr(extensions, "GL_FIREFLY_lod "))
        return GL_FALSE;
#define FIREFLY_FIND(name, type) commands->name = (type)find("gl" #name "FIREFLY")
    FIREFLY_FIND(Halt, PFNGLHALTFIREFLYPROC);
    FIREFLY_FIND(GenObjs, PFNGLGENOBJSFIREFLYPROC);
    FIREFLY_FIND(DeleteObjs, PFNGLDELETEOBJSFIREFLYPROC);
    FIREFLY_FIND(IsObj, PFNGLISOBJFIREFLYPROC);
    FIREFLY_FIND(BeginObj, PFNGLBEGINOBJFIREFLYPROC);
    FIREFLY_FIND(EndObj, PFNGLENDOBJFIREFLYPROC);
    FIREFLY_FIND(ReuseObj, PFNGLREUSEOBJFIREFLYPROC);
    FIREFLY_FIND(ObjParameteri, PFNGLOBJPARAMETERIFIREFLYPROC);
    FIREFLY_FIND(ObjParameterf, PFNGLOBJPARAMETERFFIREFLYPROC);
    FIREFLY_FIND(ObjParameteriv, PFNGLOBJPARAMETERIVFIREFLYPROC);
    FIREFLY_FIND(ObjParameterfv, PFNGLOBJPARAMETERFVFIREFLYPROC);
    FIREFLY_FIND(GetObjParameteriv, PFNGLGETOBJPARAMETERIVFIREFLYPROC);
    FIREFLY_FIND(GetObjParameterfv, PFNGLGETOBJPARAMETERFVFIREFLYPROC);
    FIREFLY_FIND(ObjLodDepths, PFNGLOBJLODDEPTHSFIREFLYPROC);
    FIREFLY_FIND(CallLodLists, PFNGLCALLLODLISTSFIREFLYPROC);
    FIREFLY_FIND(DrawLodElements, PFNGLDRAWLODELEMENTSFIREFLYPROC);
#undef FIREFLY_FIND
    return GL_TRUE;
}

/* Fills in the commands, or returns GL_FALSE if the current context is not Firefly's. `find` is
 * glXGetProcAddress, eglGetProcAddress, SDL_GL_GetProcAddress or the like, whose types differ. */
#define fireflyLoad(commands, find) fireflyLoadWith(commands, (FireflyGetProcAddress)(FireflyFunction)(find))

#ifdef __cplusplus
}
#endif

#endif
