/* When programs are compiled, and how long their code lasts. It takes no lock, so it cannot stall a thread or
 * be caught by fork: other threads go on interpreting while one compiles. */
#include "exec/codegen/codegen.h"

#include "exec/codegen/machine.h"
#include "exec/codegen/pages.h"
#include "util/log.h"
#include "util/settings.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* Compiling a program costs about as much as generated code saves on this many lanes, whatever its
       length. */
    LANES_TO_REPAY = 1 << 14,
    /* After a failure, the budget or memory may have room again later. */
    LANES_TO_RETRY = 1 << 24,
    MAX_INSTRUCTIONS = 1 << 16,
};

static void describe(char name[64], const struct program *program)
{
    snprintf(name, 64, "firefly-%s-%08" PRIx32, program->stage == PROGRAM_VERTEX ? "vertex" : "fragment",
             (uint32_t)program->hash[0]);
}

/* perf reads this file, whose name and format are in its jit-interface.txt. */
static void tell_perf(const struct program *program, const struct machine *machine, const uint8_t *pages)
{
    char path[64], name[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (file < 0) {
        log_line("cannot write %s: %m", path);
        return;
    }
    describe(name, program);
    for (int phase = 0, count = program->code->layout.phase_count; phase < count; phase++) {
        int start = machine->entries[phase],
            end = phase + 1 < count ? machine->entries[phase + 1] : machine->x86.size;
        dprintf(file, "%" PRIxPTR " %x %s-phase-%d\n", (uintptr_t)(pages + start), end - start, name, phase);
    }
    close(file);
}

static void generate(UNUSED struct compilation *compilation, void *machine)
{
    machine_lower(machine);
    machine_order(machine);
    machine_emit(machine);
}

static struct generated_code *install(const struct program *program, const struct machine *machine)
{
    const int phases = program->code->layout.phase_count;
    const size_t scalar_bytes = machine->scalars.count * sizeof *machine->scalars.items;
    struct generated_code *code = malloc(sizeof *code + phases * sizeof *code->phases + scalar_bytes);
    if (!code || !(code->pages = code_pages_create(machine->x86.bytes, machine->x86.size))) {
        free(code);
        return NULL;
    }
    code->size = machine->x86.size;
    code->scalars = scalar_bytes ? memcpy(code->phases + phases, machine->scalars.items, scalar_bytes) : NULL;
    code->scalar_count = machine->scalars.count;
    code->spread_offset = machine_spread_offset(machine);
    for (int phase = 0; phase < phases; phase++)
        code->phases[phase] = (void (*)(struct exec_batch *, size_t))(code->pages + machine->entries[phase]);
    if (settings_get()->debug & DEBUG_PERF_MAP)
        tell_perf(program, machine, code->pages);
    return code;
}

static void destroy(const struct generated_code *code)
{
    if (code)
        code_pages_destroy(code->pages, code->size);
    free((void *)code);
}

static bool is_worth_compiling(const struct exec_code *code)
{
    const int phases = code->layout.phase_count;
    return phases && code->phases[phases - 1].first + code->phases[phases - 1].count <= MAX_INSTRUCTIONS;
}

const struct generated_code *codegen_compile(const struct program *program, int vector_bytes,
                                             codegen_callee *callee)
{
    if (!is_worth_compiling(program->code) || !code_pages_available())
        return NULL;
    struct text_error error;
    struct compilation compilation = {.error = &error};
    struct machine machine = {.compilation = &compilation,
                              .code = program->code,
                              .callee = callee,
                              .x86 = {.compilation = &compilation, .vector_bytes = vector_bytes}};
    const struct generated_code *code =
        compilation_attempt(&compilation, generate, &machine) ? install(program, &machine) : NULL;
    compilation_finish(&compilation);
    if (settings_get()->debug & DEBUG_SHADERS) {
        char name[64];
        describe(name, program);
        if (code)
            log_line("%s: %zu bytes of machine code", name, code->size);
        else
            log_line("%s is interpreted: %s", name, *error.message ? error.message : "no executable memory");
    }

    const struct generated_code *earlier = NULL;
    if (atomic_compare_exchange_strong(&program->code->cache->code[vector_bytes / 64], &earlier, code))
        return code;
    destroy(code);
    return earlier;
}

const struct generated_code *codegen_consider(const struct program *program, int vector_bytes,
                                              codegen_callee *callee, int lanes)
{
    const struct settings *settings = settings_get();
    if (!settings->jit || !code_pages_available())
        return NULL;
    /* Exactly one thread takes the count past each mark. */
    const long long head_start = settings->debug & DEBUG_EAGER_JIT ? 1 : LANES_TO_REPAY;
    const long long before =
        LANES_TO_RETRY - head_start +
        atomic_fetch_add_explicit(&program->code->cache->lanes_interpreted, lanes, memory_order_relaxed);
    return before / LANES_TO_RETRY == (before + lanes) / LANES_TO_RETRY
               ? NULL
               : codegen_compile(program, vector_bytes, callee);
}

void codegen_forget(struct code_cache *cache)
{
    for (size_t i = 0; i < ARRAY_COUNT(cache->code); i++)
        destroy(cache->code[i]);
}
