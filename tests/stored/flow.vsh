// Gives the colour (0.2, 0.4, 0.6). Labels that start with "end" are ordinary ones here.
#pragma output_map(position, o0)
#pragma output_map(color, o1)
#define STEP c0.x
def c0, 0.2, 0, 1, 0
defi i0, 2, 0, 1
defb b0, true

red:
    add r0.x, r0, STEP
    jpb b0, true, endred
    add r0.x, r0, STEP
endred:
green:                  // red falls through to here
    add r0.y, r0, STEP
    ret

endgreen:               // a subroutine of its own
    add r0.z, r0, STEP
    ret

main:
    mov r0, c0.yyyz
    call red
    call green
    loop i0
        call endgreen
        nop
    endloop
    mov o0, v0
    mov o1, r0
    halt
endmain:
