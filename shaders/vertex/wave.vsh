// Lifts a sheet in the xy plane by the sum of three travelling waves, and colours it by height.
//
// The x of environment parameter 4 is the time, in seconds.

#define POSITION v0

#define MVP     c0
#define TIME    c4
#define NUMBERS c5
#define SERIES  c6
#define TROUGH  c7
#define CREST   c8
#define WAVES   c9

#pragma bind(MVP, state.matrix.mvp)
def  NUMBERS, 0.25, 0.5, 2.5, 0
def  SERIES, 6.2825056, -41.166442, 74.45242, 0
def  TROUGH, 0.0, 0.1, 0.4, 1
def  CREST,  0.7, 1.0, 1.0, 1

// Each wave: cycles for each unit of x, of y and of time, and then its height.
def  c9,   0.8, 0.3, 0.30, 0.10
def  c10, -0.5, 1.2, 0.45, 0.06
def  c11,  1.7, 1.9, 0.70, 0.02
defi i0, 2, 0, 1                        // three passes, with aL from 0

#pragma output_map(position, o0)
#pragma output_map(color,    o1)

// Sets r0.x to the sine of r0.x cycles. Uses r1 and r2.
sine:
    sub  r0.x, r0.x, NUMBERS.x          // fold the angle into a quarter cycle each side of zero
    frc  r1.x, r0.x
    sub  r1.x, r1.x, NUMBERS.y
    abs  r1.x, r1.x
    sub  r1.x, r1.x, NUMBERS.x
    mul  r1.y, r1.x, r1.x
    mov  r2, SERIES
    mad  r0.x, r1.y, r2.z, r2.y
    mad  r0.x, r1.y, r0.x, r2.x
    mul  r0.x, r0.x, r1.x
    ret

main:
    mov  r3.xy, POSITION
    mov  r3.z, TIME.x
    loop i0                             // r4.x starts at zero, and gathers the height
        dp3  r0.x, r3, WAVES[aL]
        call sine
        mad  r4.x, r0.x, WAVES[aL].w, r4.x
    endloop

    mov  r5, NUMBERS
    mad  r5.x, r4.x, r5.z, r5.y
    mov  r6, TROUGH
    lrp  r7, r5.x, CREST, r6
    mov  o1, r7

    mov  r0, POSITION
    add  r0.z, r0.z, r4.x
    m4x4 o0, r0, MVP
    halt
endmain:
