// Blends four bones for each vertex, and shades it by a light at the viewer.
//
// Bone n is three rows of a matrix, in environment parameters 8 + 3n to 10 + 3n, so there is room for 29.

#define POSITION v0
#define WEIGHTS  v1                     // they add up to 1
#define NORMAL   v2
#define COLOR    v3
#define BONES    v7                     // four bone numbers

#define MVP        c0
#define VIEW_AXIS  c4
#define NUMBERS    c5
#define FIRST_BONE c8

#pragma bind(MVP,       state.matrix.mvp)
#pragma bind(VIEW_AXIS, state.matrix.modelview.row[2])
def  NUMBERS, 3, 0, 0.75, 0.25          // rows in a bone, zero, diffuse light, ambient light
defi i0, 3, 0, 1                        // four passes

#pragma output_map(position, o0)
#pragma output_map(color,    o1)

main:
    mul  r3, BONES, NUMBERS.x
    mov  r4, WEIGHTS
    loop i0                             // r0 to r2 start at zero, and gather the blended matrix
        mova a0.x, r3.x
        mad  r0, FIRST_BONE[a0.x],     r4.x, r0
        mad  r1, FIRST_BONE[a0.x + 1], r4.x, r1
        mad  r2, FIRST_BONE[a0.x + 2], r4.x, r2
        mov  r3, r3.yzwx                // the next bone moves into x
        mov  r4, r4.yzwx
    endloop

    m3x3 r5.xyz, NORMAL, r0
    nrm  r6.xyz, r5
    dp3  r6.x, r6, VIEW_AXIS
    max  r6.x, r6.x, NUMBERS.y
    mov  r7, NUMBERS
    mad  r6.x, r6.x, r7.z, r7.w
    mul  o1.xyz, COLOR, r6.x
    mov  o1.w, COLOR

    m4x3 r5.xyz, POSITION, r0
    mov  r5.w, POSITION
    m4x4 o0, r5, MVP
    halt
endmain:
