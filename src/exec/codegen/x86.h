/* An assembler for the few x86-64 instructions that shaders need. A vector instruction has one opcode for
 * AVX2 and AVX-512, so the assembler's width alone chooses between the VEX and the EVEX prefix. */
#pragma once

#include "util/compilation.h"

#include <stdbool.h>
#include <stdint.h>

enum x86_register { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };

/* A register, or the memory at base + (index << shift) + offset. */
struct x86_operand {
    bool in_memory, indexed;
    uint8_t base, index, shift;
    int32_t offset;
};

static inline struct x86_operand x86_register(int number) { return (struct x86_operand){.base = number}; }

static inline struct x86_operand x86_memory(enum x86_register base, int32_t offset)
{
    return (struct x86_operand){.in_memory = true, .base = base, .offset = offset};
}

static inline struct x86_operand x86_indexed(enum x86_register base, enum x86_register index, int shift,
                                             int32_t offset)
{
    return (struct x86_operand){true, true, base, index, shift, offset};
}

enum x86_form {
    X86_UNARY,   /* the operand may be in memory */
    X86_BINARY,  /* the second may */
    X86_COMPARE, /* the same, and the result has all of a lane's bits set or none */
    X86_SHIFT,   /* of a register, by the immediate */
    X86_SELECT,  /* the first, or the second where the third's sign is set; the second may be in memory */
};

enum x86_flag {
    X86_IMMEDIATE = 1,
    X86_COMMUTES = 2,
    X86_DIVIDES = 4,     /* it takes the divider, which is not fully pipelined */
    X86_WIDE = 8,        /* the prefix's W bit */
    X86_READS_WORD = 16, /* from memory, and not a whole vector */
};

/* X(mnemonic, form, prefix, opcode with its escape bytes, latency in cycles, flags) */
#define X86_VECTOR_INSTRUCTIONS(X)                                                                           \
    X(VMOVUPS, UNARY, 0, 0x0f10, 0, 0)                                                                       \
    X(VBROADCASTSS, UNARY, 0x66, 0x0f3818, 0, X86_READS_WORD)                                                \
    X(VADDPS, BINARY, 0, 0x0f58, 3, X86_COMMUTES)                                                            \
    X(VSUBPS, BINARY, 0, 0x0f5c, 3, 0)                                                                       \
    X(VMULPS, BINARY, 0, 0x0f59, 3, X86_COMMUTES)                                                            \
    X(VDIVPS, BINARY, 0, 0x0f5e, 11, X86_DIVIDES)                                                            \
    X(VMINPS, BINARY, 0, 0x0f5d, 2, 0)                                                                       \
    X(VMAXPS, BINARY, 0, 0x0f5f, 2, 0)                                                                       \
    X(VSQRTPS, UNARY, 0, 0x0f51, 14, X86_DIVIDES)                                                            \
    X(VROUNDPS, UNARY, 0x66, 0x0f3a08, 4, X86_IMMEDIATE)                                                     \
    X(VCMPPS, COMPARE, 0, 0x0fc2, 2, X86_IMMEDIATE)                                                          \
    X(VCVTPS2DQ, UNARY, 0x66, 0x0f5b, 3, 0)                                                                  \
    X(VCVTTPS2DQ, UNARY, 0xf3, 0x0f5b, 3, 0)                                                                 \
    X(VCVTDQ2PS, UNARY, 0, 0x0f5b, 3, 0)                                                                     \
    X(VBLENDVPS, SELECT, 0x66, 0x0f3a4a, 2, 0)                                                               \
    X(VANDPS, BINARY, 0, 0x0f54, 1, X86_COMMUTES)                                                            \
    X(VANDNPS, BINARY, 0, 0x0f55, 1, 0)                                                                      \
    X(VORPS, BINARY, 0, 0x0f56, 1, X86_COMMUTES)                                                             \
    X(VXORPS, BINARY, 0, 0x0f57, 1, X86_COMMUTES)                                                            \
    X(VPADDD, BINARY, 0x66, 0x0ffe, 1, X86_COMMUTES)                                                         \
    X(VPSUBD, BINARY, 0x66, 0x0ffa, 1, 0)                                                                    \
    X(VPMULLD, BINARY, 0x66, 0x0f3840, 4, X86_COMMUTES)                                                      \
    X(VPMINSD, BINARY, 0x66, 0x0f3839, 1, X86_COMMUTES)                                                      \
    X(VPMAXSD, BINARY, 0x66, 0x0f383d, 1, X86_COMMUTES)                                                      \
    X(VPCMPEQD, COMPARE, 0x66, 0x0f76, 1, X86_COMMUTES)                                                      \
    X(VPCMPGTD, COMPARE, 0x66, 0x0f66, 1, 0)                                                                 \
    X(VPSLLD, SHIFT, 0x66, 0x60f72, 1, X86_IMMEDIATE)                                                        \
    X(VPSRAD, SHIFT, 0x66, 0x40f72, 1, X86_IMMEDIATE)                                                        \
    X(VPSRLD, SHIFT, 0x66, 0x20f72, 1, X86_IMMEDIATE)                                                        \
    X(VSHUFPS, BINARY, 0, 0x0fc6, 1, X86_IMMEDIATE)                                                          \
    X(VPSHUFD, UNARY, 0x66, 0x0f70, 1, X86_IMMEDIATE)                                                        \
    X(VPERMPD, UNARY, 0x66, 0x0f3a01, 6, X86_IMMEDIATE | X86_WIDE)                                           \
    X(VUNPCKLPS, BINARY, 0, 0x0f14, 1, 0)                                                                    \
    X(VUNPCKHPS, BINARY, 0, 0x0f15, 1, 0)

#define X86_ENUMERATOR(mnemonic, ...) mnemonic,
enum x86_vector { X86_VECTOR_INSTRUCTIONS(X86_ENUMERATOR) X86_VECTOR_COUNT };

struct x86_description {
    uint32_t opcode; /* a shift has its opcode extension in front */
    uint8_t form, prefix, latency, flags;
};

extern const struct x86_description x86_descriptions[X86_VECTOR_COUNT];

struct x86_assembler {
    struct compilation *compilation;
    int vector_bytes; /* 32 or 64 */
    uint8_t *bytes;
    int size, capacity;
};

static inline int x86_vector_registers(const struct x86_assembler *a) { return a->vector_bytes / 2; }

void x86_data(struct x86_assembler *a, const void *data, int size);
/* Pads with instructions that do nothing. */
void x86_align(struct x86_assembler *a, int alignment);

/* `last` is the operand that may be in memory, and `first` is the other of a binary instruction. `extra` is
 * the immediate, or the register that selects. */
void x86_vector(struct x86_assembler *a, enum x86_vector instruction, int result, int first,
                struct x86_operand last, int extra);
void x86_store_vector(struct x86_assembler *a, struct x86_operand to, int vector);
/* Puts a bit for each lane's sign in RAX. */
void x86_signs(struct x86_assembler *a, int vector);

/* These take a register and an operand, of 64 bits. The numbers are their opcodes. */
enum x86_scalar {
    X86_OR = 0x0b,
    X86_SUB = 0x2b,
    X86_XOR = 0x33,
    X86_CMP = 0x3b,
    X86_MOVSXD = 0x63, /* from 32 bits */
    X86_TEST = 0x85,
    X86_MOV = 0x8b,
    X86_LEA = 0x8d,
    X86_CMOVA = 0x0f47,
};
void x86_scalar(struct x86_assembler *a, enum x86_scalar instruction, enum x86_register reg,
                struct x86_operand operand);

/* These take an operand of 64 bits and a number. */
enum x86_with_number { X86_ADD_NUMBER, X86_SHR_NUMBER, X86_MOV_NUMBER };
void x86_with_number(struct x86_assembler *a, enum x86_with_number instruction, struct x86_operand operand,
                     int32_t number);

void x86_pointer(struct x86_assembler *a, enum x86_register reg, uintptr_t pointer);
/* Places in the code are counted in bytes from its start. */
void x86_address_of(struct x86_assembler *a, enum x86_register reg, int place);

enum x86_condition { X86_BELOW = 2, X86_ZERO = 4, X86_NOT_ZERO = 5, X86_SIGN = 8, X86_ALWAYS };
void x86_jump_back(struct x86_assembler *a, enum x86_condition condition, int place);
/* The jump goes to where x86_land is later given what this returns. */
int x86_jump_ahead(struct x86_assembler *a, enum x86_condition condition);
void x86_land(struct x86_assembler *a, int jump);
/* Overwrites RAX. */
void x86_call(struct x86_assembler *a, uintptr_t function);

/* A function's two ends. Between them it may change RBX, RBP and R12 to R14, and may call C. */
void x86_enter(struct x86_assembler *a);
void x86_leave(struct x86_assembler *a);
