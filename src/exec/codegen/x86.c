/* The encodings are those of Intel's Software Developer's Manual, volume 2, chapter 2. */
#include "exec/codegen/x86.h"

#define DESCRIBE(mnemonic, form, prefix, opcode, latency, flags)                                             \
    [mnemonic] = {opcode, X86_##form, prefix, latency, flags},
const struct x86_description x86_descriptions[X86_VECTOR_COUNT] = {X86_VECTOR_INSTRUCTIONS(DESCRIBE)};

static const struct x86_description store_vector = {.opcode = 0x0f11};
static const struct x86_description vmovmskps = {.opcode = 0x0f50};
static const struct x86_description vpmovm2d = {.opcode = 0x0f3838, .prefix = 0xf3};
static const struct x86_description vpmovd2m = {.opcode = 0x0f3839, .prefix = 0xf3};
static const struct x86_description vblendmps = {.opcode = 0x0f3865, .prefix = 0x66};

/* AVX-512 compares into a mask register and selects by one. Only this one is used, and never for long. */
enum { K1 = 1 };

void x86_data(struct x86_assembler *a, const void *data, int size)
{
    if (a->size + size > a->capacity) {
        a->capacity = MAX(2 * (a->size + size), 8192);
        uint8_t *larger = compilation_allocate(a->compilation, a->capacity, 1);
        a->bytes = a->size ? memcpy(larger, a->bytes, a->size) : larger;
    }
    memcpy(a->bytes + a->size, data, size);
    a->size += size;
}

#define PUT(a, ...) x86_data(a, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put_word(struct x86_assembler *a, int32_t word) { x86_data(a, &word, sizeof word); }
static bool fits_byte(int32_t number) { return number == (int8_t)number; }

void x86_align(struct x86_assembler *a, int alignment)
{
    static const uint8_t nops[8][8] = {{0x90},
                                       {0x66, 0x90},
                                       {0x0f, 0x1f, 0x00},
                                       {0x0f, 0x1f, 0x40},
                                       {0x0f, 0x1f, 0x44},
                                       {0x66, 0x0f, 0x1f, 0x44},
                                       {0x0f, 0x1f, 0x80},
                                       {0x0f, 0x1f, 0x84}};
    while (a->size % alignment) {
        int size = MIN(alignment - a->size % alignment, 8);
        x86_data(a, nops[size - 1], size);
    }
}

/* The ModRM byte and what follows from it. A one-byte offset is counted in `unit`s. */
static void put_operands(struct x86_assembler *a, int reg, struct x86_operand operand, int unit)
{
    const int base = operand.base & 7;
    if (!operand.in_memory) {
        PUT(a, 0xc0 | (reg & 7) << 3 | base);
        return;
    }
    const bool no_offset = !operand.offset && base != RBP;
    const bool short_offset = operand.offset % unit == 0 && fits_byte(operand.offset / unit);
    const int fields = (no_offset ? 0 : short_offset ? 0x40 : 0x80) | (reg & 7) << 3;
    if (operand.indexed || base == RSP)
        PUT(a, fields | RSP, operand.shift << 6 | (operand.indexed ? operand.index & 7 : RSP) << 3 | base);
    else
        PUT(a, fields | base);
    if (!short_offset)
        put_word(a, operand.offset);
    else if (!no_offset)
        PUT(a, operand.offset / unit);
}

/* The R, X and B bits, which extend the numbers of registers. */
static int extension_bits(int reg, struct x86_operand operand)
{
    int x = operand.in_memory ? operand.index >> 3 : operand.base >> 4;
    return (reg >> 3 & 1) << 2 | x << 1 | (operand.base >> 3 & 1);
}

static void put_vector(struct x86_assembler *a, const struct x86_description *instruction, int reg, int other,
                       struct x86_operand operand, int mask)
{
    const int escape = instruction->opcode >> 8 & 0xff;
    const int map = escape == 0x38 ? 2 : escape == 0x3a ? 3 : 1;
    const int prefix = instruction->prefix == 0x66 ? 1 : instruction->prefix == 0xf3 ? 2 : 0;
    const int first = (~extension_bits(reg, operand) & 7) << 5 | map;
    const int second = (instruction->flags & X86_WIDE ? 0x80 : 0) | (~other & 15) << 3 | 4 | prefix;
    int unit = 1;
    if (a->vector_bytes == 64) {
        PUT(a, 0x62, first | (~reg & 16), second, 0x40 | (~other & 16) >> 1 | mask);
        unit = instruction->flags & X86_READS_WORD ? 4 : 64;
    } else if ((first & 0x7f) == 0x61 && !(second & 0x80)) {
        PUT(a, 0xc5, (first & 0x80) | second);
    } else {
        PUT(a, 0xc4, first, second);
    }
    PUT(a, instruction->opcode & 0xff);
    put_operands(a, reg, operand, unit);
}

void x86_vector(struct x86_assembler *a, enum x86_vector instruction, int result, int first,
                struct x86_operand last, int extra)
{
    const struct x86_description *description = &x86_descriptions[instruction];
    const enum x86_form form = description->form;
    const bool masks = a->vector_bytes == 64;
    if (form == X86_SELECT && masks) {
        put_vector(a, &vpmovd2m, K1, 0, x86_register(extra), 0);
        put_vector(a, &vblendmps, result, first, last, K1);
    } else if (form == X86_SELECT) {
        put_vector(a, description, result, first, last, 0);
        PUT(a, extra << 4);
    } else if (form == X86_SHIFT) {
        put_vector(a, description, (int)(description->opcode >> 16), result, last, 0);
    } else {
        put_vector(a, description, form == X86_COMPARE && masks ? K1 : result, form == X86_UNARY ? 0 : first,
                   last, 0);
    }
    if (description->flags & X86_IMMEDIATE)
        PUT(a, extra);
    if (form == X86_COMPARE && masks)
        put_vector(a, &vpmovm2d, result, 0, x86_register(K1), 0);
}

void x86_store_vector(struct x86_assembler *a, struct x86_operand to, int vector)
{
    put_vector(a, &store_vector, vector, 0, to, 0);
}

void x86_signs(struct x86_assembler *a, int vector)
{
    if (a->vector_bytes == 64) {
        put_vector(a, &vpmovd2m, K1, 0, x86_register(vector), 0);
        PUT(a, 0xc5, 0xf8, 0x93, 0xc0 | RAX << 3 | K1); /* kmovw */
    } else {
        put_vector(a, &vmovmskps, RAX, 0, x86_register(vector), 0);
    }
}

static void put_scalar(struct x86_assembler *a, int opcode, int reg, struct x86_operand operand)
{
    PUT(a, 0x48 | extension_bits(reg, operand));
    if (opcode >> 8)
        PUT(a, opcode >> 8);
    PUT(a, opcode & 0xff);
    put_operands(a, reg, operand, 1);
}

void x86_scalar(struct x86_assembler *a, enum x86_scalar instruction, enum x86_register reg,
                struct x86_operand operand)
{
    put_scalar(a, instruction, reg, operand);
}

void x86_with_number(struct x86_assembler *a, enum x86_with_number instruction, struct x86_operand operand,
                     int32_t number)
{
    static const struct {
        uint8_t with_byte, with_word, extension;
    } opcodes[] = {
        [X86_ADD_NUMBER] = {0x83, 0x81, 0},
        [X86_SHR_NUMBER] = {0xc1, 0, 5},
        [X86_MOV_NUMBER] = {0, 0xc7, 0},
    };
    if (opcodes[instruction].with_byte && fits_byte(number)) {
        put_scalar(a, opcodes[instruction].with_byte, opcodes[instruction].extension, operand);
        PUT(a, number);
    } else {
        put_scalar(a, opcodes[instruction].with_word, opcodes[instruction].extension, operand);
        put_word(a, number);
    }
}

void x86_pointer(struct x86_assembler *a, enum x86_register reg, uintptr_t pointer)
{
    const uint64_t bits = pointer;
    PUT(a, 0x48 | reg >> 3, 0xb8 | (reg & 7));
    x86_data(a, &bits, sizeof bits);
}

/* The last four bytes of an instruction, which count from its end. */
static void put_distance(struct x86_assembler *a, int place) { put_word(a, place - (a->size + 4)); }

void x86_address_of(struct x86_assembler *a, enum x86_register reg, int place)
{
    PUT(a, 0x48 | reg >> 3 << 2, X86_LEA, (reg & 7) << 3 | RBP);
    put_distance(a, place);
}

void x86_jump_back(struct x86_assembler *a, enum x86_condition condition, int place)
{
    if (condition == X86_ALWAYS)
        PUT(a, 0xe9);
    else
        PUT(a, 0x0f, 0x80 | condition);
    put_distance(a, place);
}

int x86_jump_ahead(struct x86_assembler *a, enum x86_condition condition)
{
    x86_jump_back(a, condition, 0);
    return a->size;
}

void x86_land(struct x86_assembler *a, int jump)
{
    const int32_t distance = a->size - jump;
    memcpy(a->bytes + jump - sizeof distance, &distance, sizeof distance);
}

void x86_call(struct x86_assembler *a, uintptr_t function)
{
    x86_pointer(a, RAX, function);
    PUT(a, 0xff, 0xd0); /* call rax */
}

/* With the return address, five pushes leave the stack aligned as C expects. */
void x86_enter(struct x86_assembler *a)
{
    PUT(a, 0xf3, 0x0f, 0x1e, 0xfa);                         /* endbr64 */
    PUT(a, 0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56); /* push rbx, rbp, r12, r13, r14 */
}

void x86_leave(struct x86_assembler *a)
{
    PUT(a, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b); /* pop r14, r13, r12, rbp, rbx */
    PUT(a, 0xc5, 0xf8, 0x77, 0xc3);                         /* vzeroupper, ret */
}
