/* Counts the fewest entries of the unit's table of write masks, swizzles and signs that serve a program. */
#include "compiler/vertex_unit/unit.h"
#include "util/macros.h"

enum field { MASK, FIRST, SECOND, THIRD, FIELDS };

/* A field that is 0 is unused, and matches anything. */
struct pattern {
    uint16_t fields[FIELDS];
};

static struct pattern pattern_of(const struct asm_instruction *instruction)
{
    struct pattern pattern = {0};
    if (instruction->opcode >= ASM_NOP)
        return pattern;
    pattern.fields[MASK] = instruction->destination.mask;
    for (int i = 0; i < 3 && instruction->sources[i].file; i++) {
        const struct asm_source *source = &instruction->sources[i];
        unsigned field = source->negate ? 3 : 2;
        for (int c = 0; c < 4; c++)
            field = field << 2 | source->swizzle[c];
        pattern.fields[FIRST + i] = field;
    }
    return pattern;
}

static bool is_compatible(const struct pattern *a, const struct pattern *b)
{
    for (int i = 0; i < FIELDS; i++)
        if (a->fields[i] && b->fields[i] && a->fields[i] != b->fields[i])
            return false;
    return true;
}

/* Returns an entry that serves the pattern already or, failing that, one that could; or NULL. */
static struct pattern *find_entry(struct pattern *table, int count, const struct pattern *pattern)
{
    struct pattern *adaptable = NULL;
    for (struct pattern *entry = table; entry < table + count; entry++) {
        if (!is_compatible(entry, pattern))
            continue;
        bool serves = true;
        for (int i = 0; i < FIELDS; i++)
            serves &= entry->fields[i] || !pattern->fields[i];
        if (serves)
            return entry;
        adaptable = entry;
    }
    return adaptable;
}

/* Placing the most demanding patterns first gives the fewest entries, whatever the instructions' order: mad,
 * then two sources, then one source, then cmp. */
static void count_patterns(const struct asm_instruction *instructions, int count, struct program_usage *usage)
{
    struct pattern table[VERTEX_UNIT_MAX_STEPS];
    usage->patterns = 0;
    for (int demand = 3; demand >= 0; demand--) {
        for (int i = 0; i < count; i++) {
            struct pattern pattern = pattern_of(&instructions[i]);
            int sources = 1 + !!pattern.fields[SECOND] + !!pattern.fields[THIRD];
            if (!pattern.fields[FIRST] || (pattern.fields[MASK] ? sources : 0) != demand)
                continue;
            struct pattern *entry = find_entry(table, usage->patterns, &pattern);
            if (!entry)
                table[usage->patterns++] = pattern;
            for (int field = 0; entry && field < FIELDS; field++)
                entry->fields[field] |= pattern.fields[field];
        }
        if (demand == 3)
            usage->mad_patterns = usage->patterns;
    }
}

static bool fits(const struct program_usage *usage)
{
    return usage->patterns <= VERTEX_UNIT_MAX_PATTERNS && usage->mad_patterns <= VERTEX_UNIT_MAX_MAD_PATTERNS;
}

void unit_count_patterns(struct compilation *compilation, struct listing *listing)
{
    const struct asm_instruction *instructions = listing->instructions.items;
    struct program_usage *whole = &listing->header.usage, part;
    count_patterns(instructions, listing->instructions.count, whole);
    if (fits(whole))
        return;

    /* The error is at the first instruction that does not fit. */
    int good = 0, bad = listing->instructions.count;
    while (bad - good > 1) {
        int middle = (good + bad) / 2;
        count_patterns(instructions, middle, &part);
        *(fits(&part) ? &good : &bad) = middle;
    }
    count_patterns(instructions, bad, &part);
    if (part.mad_patterns > VERTEX_UNIT_MAX_MAD_PATTERNS)
        compilation_fail(
            compilation, instructions[good].position,
            "R10: mad may use at most %d patterns of write mask, swizzles and signs, and this program "
            "needs %d; write some as mul and add",
            VERTEX_UNIT_MAX_MAD_PATTERNS, whole->mad_patterns);
    compilation_fail(
        compilation, instructions[good].position,
        "R9: a program may use at most %d patterns of write mask, swizzles and signs, and this one needs "
        "%d; reuse the same ones where the other lanes do not matter",
        VERTEX_UNIT_MAX_PATTERNS, whole->patterns);
}
