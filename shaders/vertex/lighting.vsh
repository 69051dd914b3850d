// Transform and lighting as OpenGL's fixed function does them, for light 0: a point or directional light
// without a spot, with GL_NORMALIZE, one side and the viewer at infinity.

#define POSITION v0
#define NORMAL   v2
#define TEXCOORD v8

#define MVP           c0
#define MODELVIEW     c4
#define NORMAL_MATRIX c8
#define LIGHT         c11
#define ATTENUATION   c12
#define SCENE         c13
#define AMBIENT       c14
#define DIFFUSE       c15
#define SPECULAR      c16
#define SHININESS     c17
#define TO_VIEWER     c18

#pragma bind(MVP,           state.matrix.mvp)
#pragma bind(MODELVIEW,     state.matrix.modelview)
#pragma bind(NORMAL_MATRIX, state.matrix.modelview.invtrans.row[0..2])
#pragma bind(LIGHT,         state.light[0].position)
#pragma bind(ATTENUATION,   state.light[0].attenuation)
#pragma bind(SCENE,         state.lightmodel.scenecolor)
#pragma bind(AMBIENT,       state.lightprod[0].ambient)
#pragma bind(DIFFUSE,       state.lightprod[0].diffuse)
#pragma bind(SPECULAR,      state.lightprod[0].specular)
#pragma bind(SHININESS,     state.material.shininess)
def TO_VIEWER, 0, 0, 1, 0

#pragma output_map(position, o0)
#pragma output_map(color,    o1)
#pragma output_map(texture0, o2)

main:
    m3x3 r0.xyz, NORMAL, NORMAL_MATRIX
    nrm  r1.xyz, r0                     // r1: the normal

    // A directional light has w = 0, so the vertex's place drops out.
    m4x4 r0, POSITION, MODELVIEW
    mov  r2, LIGHT
    mad  r0.xyz, -r0, r2.w, r2
    dp3  r3.x, r0, r0
    rsq  r3.y, r3.x
    mul  r4.xyz, r0, r3.y               // r4: towards the light
    add  r0.xyz, r4, TO_VIEWER
    nrm  r5.xyz, r0                     // r5: halfway to the viewer

    dp3  r0.x, r1, r4
    mov  r0.y, SHININESS.x
    dp3  r0.w, r1, r5
    litp r6, r0
    mov  r7, AMBIENT
    mad  r7, r6.x, DIFFUSE, r7
    ifc  1, 0, 2                        // the surface faces the light
        pow  r0.x, r6.w, r6.y
        mad  r7, r0.x, SPECULAR, r7
    endif

    cmp  1, 1, r2.w, TO_VIEWER.w
    ifc  1, 0, 2                        // a point light fades with distance
        dst  r0, r3.x, r3.y
        dp3  r0.x, r0, ATTENUATION
        rcp  r0.x, r0.x
        mul  r7, r7, r0.x
    endif

    add  o1.xyz, r7, SCENE
    mov  o1.w, SCENE
    mov  o2, TEXCOORD
    m4x4 o0, POSITION, MVP
    halt
endmain:
