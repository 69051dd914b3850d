/* Reads the assembler's output, and whole generated programs, with Zydis. This needs neither AVX2 nor
 * AVX-512. */
#include "compiler/random_program.h"
#include "exec/codegen/codegen.h"
#include "exec/codegen/x86.h"

#include <Zydis/Zydis.h>
#include <stdio.h>

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static struct decoded decode(const uint8_t *bytes, size_t size)
{
    ZydisDecoder decoder;
    struct decoded decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    assert_true(
        ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded.instruction, decoded.operands)));
    return decoded;
}

/* Each instruction as its mnemonic and operands, in the form that the tests below write. */
static const char *disassemble(struct x86_assembler *a)
{
    text_clear();
    for (int at = 0; at < a->size;) {
        const struct decoded decoded = decode(a->bytes + at, a->size - at);
        at += decoded.instruction.length;
        text_add("%s", ZydisMnemonicGetString(decoded.instruction.mnemonic));
        for (int i = 0; i < decoded.instruction.operand_count_visible; i++) {
            const ZydisDecodedOperand *operand = &decoded.operands[i];
            if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
                text_add(" %lld", (long long)operand->imm.value.s);
            else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
                text_add(" [%s+%s*%d%+lld]", ZydisRegisterGetString(operand->mem.base),
                         ZydisRegisterGetString(operand->mem.index), MAX(operand->mem.scale, 1),
                         (long long)operand->mem.disp.value);
            else if (operand->reg.value != ZYDIS_REGISTER_K0)
                text_add(" %s", ZydisRegisterGetString(operand->reg.value));
        }
        text_add(";");
    }
    a->size = 0;
    return text_add("%s", "");
}

static void expect(struct x86_assembler *a, const char *format, ...) __attribute__((format(printf, 2, 3)));
static void expect(struct x86_assembler *a, const char *format, ...)
{
    char expected[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(expected, sizeof expected, format, arguments);
    va_end(arguments);
    if (strcasecmp(disassemble(a), expected) != 0)
        fail_msg("wanted %s but got %s", expected, text_add("%s", ""));
}

static const char *general(int number) { return ZydisRegisterGetString(ZYDIS_REGISTER_RAX + number); }

static const char *vector(const struct x86_assembler *a, int number)
{
    return ZydisRegisterGetString((a->vector_bytes == 64 ? ZYDIS_REGISTER_ZMM0 : ZYDIS_REGISTER_YMM0) +
                                  number);
}

static struct x86_operand random_memory(char name[64])
{
    const int units[] = {0, 1, 4, 64, 1000003};
    const int base = random_int(RAX, R15), index = random_int(RAX, R15), shift = random_int(0, 3);
    const int32_t offset = random_int(-140, 140) * units[random_int(0, ARRAY_COUNT(units) - 1)];
    const bool indexed = index != RSP && random_int(0, 1);
    snprintf(name, 64, "[%s+%s*%d%+d]", general(base), indexed ? general(index) : "none",
             indexed ? 1 << shift : 1, offset);
    return indexed ? x86_indexed(base, index, shift, offset) : x86_memory(base, offset);
}

static void check_vector_instruction(struct x86_assembler *a, enum x86_vector instruction)
{
#define NAME(mnemonic, ...) #mnemonic,
    static const char *const names[] = {X86_VECTOR_INSTRUCTIONS(NAME)};
    const struct x86_description *description = &x86_descriptions[instruction];
    const bool wide = a->vector_bytes == 64;
    const char *name = wide && instruction == VROUNDPS ? "vrndscaleps" : names[instruction];
    const int top = x86_vector_registers(a) - 1;
    const int result = random_int(0, top), first = random_int(0, top), extra = random_int(0, top);
    char last_name[64], immediate[16] = "";
    struct x86_operand last = random_memory(last_name);
    if (description->form == X86_SHIFT || (!(description->flags & X86_READS_WORD) && random_int(0, 1))) {
        last = x86_register(random_int(0, top));
        snprintf(last_name, sizeof last_name, "%s", vector(a, last.base));
    }
    if (description->flags & X86_IMMEDIATE)
        snprintf(immediate, sizeof immediate, " %d", extra);

    x86_vector(a, instruction, result, first, last, extra);
    if (description->form == X86_UNARY || description->form == X86_SHIFT)
        expect(a, "%s %s %s%s;", name, vector(a, result), last_name, immediate);
    else if (description->form == X86_COMPARE && wide)
        expect(a, "%s k1 %s %s%s;vpmovm2d %s k1;", name, vector(a, first), last_name, immediate,
               vector(a, result));
    else if (description->form == X86_SELECT && wide)
        expect(a, "vpmovd2m k1 %s;vblendmps %s k1 %s %s;", vector(a, extra), vector(a, result),
               vector(a, first), last_name);
    else if (description->form == X86_SELECT)
        expect(a, "%s %s %s %s %s;", name, vector(a, result), vector(a, first), last_name, vector(a, extra));
    else
        expect(a, "%s %s %s %s%s;", name, vector(a, result), vector(a, first), last_name, immediate);
}

static void check_other_instructions(struct x86_assembler *a)
{
    static const struct {
        enum x86_scalar instruction;
        const char *name;
    } scalars[] = {{X86_OR, "or"},   {X86_SUB, "sub"}, {X86_XOR, "xor"},       {X86_CMP, "cmp"},
                   {X86_MOV, "mov"}, {X86_LEA, "lea"}, {X86_MOVSXD, "movsxd"}, {X86_CMOVA, "cmovnbe"}};
    char name[64];
    const struct x86_operand memory = random_memory(name);
    const int reg = random_int(RAX, R15), from = random_int(0, x86_vector_registers(a) - 1);
    for (size_t i = 0; i < ARRAY_COUNT(scalars); i++) {
        x86_scalar(a, scalars[i].instruction, reg, memory);
        expect(a, "%s %s %s;", scalars[i].name, general(reg), name);
    }
    const int32_t number = random_int(-300, 300);
    x86_with_number(a, X86_ADD_NUMBER, x86_register(reg), number);
    x86_with_number(a, X86_MOV_NUMBER, x86_register(reg), number);
    x86_with_number(a, X86_SHR_NUMBER, x86_register(reg), from);
    expect(a, "add %s %d;mov %s %d;shr %s %d;", general(reg), number, general(reg), number, general(reg),
           from);
    x86_pointer(a, reg, 0x123456789abc);
    expect(a, "mov %s %lld;", general(reg), 0x123456789abcLL);
    x86_store_vector(a, memory, from);
    expect(a, "vmovups %s %s;", name, vector(a, from));
    x86_signs(a, from);
    expect(a, a->vector_bytes == 64 ? "vpmovd2m k1 %s;kmovw eax k1;" : "vmovmskps eax %s;", vector(a, from));
}

static void check_assembler(struct compilation *compilation, UNUSED void *data)
{
    random_seed(1);
    for (int round = 0; round < 1000; round++) {
        struct x86_assembler a = {.compilation = compilation, .vector_bytes = round % 2 ? 64 : 32};
        for (int instruction = 0; instruction < X86_VECTOR_COUNT; instruction++)
            check_vector_instruction(&a, instruction);
        check_other_instructions(&a);
    }
}

static void each_instruction_decodes_to_what_was_asked(UNUSED void **state)
{
    struct text_error error;
    struct compilation compilation = {.error = &error};
    assert_true(compilation_attempt(&compilation, check_assembler, NULL));
    compilation_finish(&compilation);
}

/* FMA, for one, is not among them. */
static bool is_assumed(ZydisISASet set, int vector_bytes)
{
    switch (set) {
    case ZYDIS_ISA_SET_I86:
    case ZYDIS_ISA_SET_I186:
    case ZYDIS_ISA_SET_LONGMODE:
    case ZYDIS_ISA_SET_CMOV:
    case ZYDIS_ISA_SET_PPRO:
    case ZYDIS_ISA_SET_FAT_NOP:
    case ZYDIS_ISA_SET_CET:
    case ZYDIS_ISA_SET_AVX:
    case ZYDIS_ISA_SET_AVX2: return true;
    case ZYDIS_ISA_SET_AVX512F_512:
    case ZYDIS_ISA_SET_AVX512F_KOP:
    case ZYDIS_ISA_SET_AVX512BW_512:
    case ZYDIS_ISA_SET_AVX512DQ_512: return vector_bytes == 64;
    default: return false;
    }
}

static void check_code(const struct generated_code *code, int phases, int vector_bytes)
{
    enum { START = 1, TARGET = 2 };
    uint8_t *marks = calloc(code->size, 1);
    int returns = 0;
    for (size_t at = (const uint8_t *)code->phases[0] - code->pages; at < code->size;) {
        const struct decoded decoded = decode(code->pages + at, code->size - at);
        const ZydisDecodedInstruction *instruction = &decoded.instruction;
        if (!is_assumed(instruction->meta.isa_set, vector_bytes))
            fail_msg("%s needs %s", ZydisMnemonicGetString(instruction->mnemonic),
                     ZydisISASetGetString(instruction->meta.isa_set));
        if (instruction->avx.vector_length >= 256 && instruction->mnemonic != ZYDIS_MNEMONIC_KMOVW)
            assert_int_equal(instruction->avx.vector_length, 8 * vector_bytes);
        marks[at] |= START;
        at += instruction->length;
        returns += instruction->mnemonic == ZYDIS_MNEMONIC_RET;
        if (instruction->raw.imm[0].is_relative) {
            const size_t target = at + instruction->raw.imm[0].value.s;
            assert_in_range(target, 0, code->size - 1);
            marks[target] |= TARGET;
        }
    }
    assert_int_equal(returns, phases);
    assert_null(memchr(marks, TARGET, code->size));
    free(marks);
}

static void programs_decode_whole_and_jump_to_instructions(UNUSED void **state)
{
    for (unsigned seed = 0; seed < 200; seed++) {
        struct program *program = random_program_create(seed, true);
        for (int vector_bytes = 32; vector_bytes <= 64; vector_bytes *= 2) {
            const struct generated_code *code = codegen_compile(program, vector_bytes, NULL);
            assert_non_null(code);
            check_code(code, program->code->layout.phase_count, vector_bytes);
        }
        ref_drop(program);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_instruction_decodes_to_what_was_asked),
                                       cmocka_unit_test(programs_decode_whole_and_jump_to_instructions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
