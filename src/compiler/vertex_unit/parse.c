#include "compiler/vertex_unit/unit.h"
#include "util/macros.h"

enum block_kind { BLOCK_MAIN, BLOCK_SUBROUTINE, BLOCK_IF, BLOCK_ELSE, BLOCK_LOOP };

static const char *const block_names[] = {"the main block", "a subroutine", "an if part", "an else part",
                                          "a loop"};

struct block {
    enum block_kind kind;
    int number;   /* no two blocks share one */
    int position; /* of what opened it */
    int first;    /* instruction */
    int first_step;
};

/* Where a label is, or where one is named. */
struct place {
    struct token name;
    int instruction, routine;
    struct block block;
};

struct structure {
    struct unit_parser *parser;
    struct block open[1 + UNIT_MAX_IFS + UNIT_MAX_LOOPS];
    int open_count, block_count;
    int main_routine; /* -1 until it is found */
    struct table label_names;
    bool has_closing_labels;
    LIST(struct place) labels, references;
    LIST(int) breaks; /* of the open loops */
};

int unit_append(struct unit_parser *parser, struct asm_instruction instruction)
{
    struct program *header = &parser->listing->header;
    if (!instruction.marker && ++header->usage.instructions > VERTEX_UNIT_MAX_STEPS)
        compilation_fail(parser->compilation, instruction.position,
                         "R7: a program may have at most %d steps; share code with a loop or a subroutine",
                         VERTEX_UNIT_MAX_STEPS);
    for (const struct asm_source *source = instruction.sources; source < instruction.sources + 3; source++) {
        if (source->file == ASM_INPUT)
            header->generic_inputs |= 1U << source->index;
        else if (source->file == ASM_TEMPORARY)
            parser->temporaries |= 1U << source->index;
        else if (source->file == ASM_PARAMETER)
            for (int i = 0; i < (source->indexing ? UNIT_CONSTANTS : 1); i++)
                parser->used[source->index + i] = true;
    }
    if (instruction.destination.file == ASM_TEMPORARY)
        parser->temporaries |= 1U << instruction.destination.index;
    header->usage.address_registers |= instruction.destination.file == ASM_ADDRESS;
    LIST_APPEND(parser->compilation, parser->depths, parser->depth);
    return LIST_APPEND(parser->compilation, parser->listing->instructions, instruction);
}

static struct asm_instruction *instruction_at(const struct structure *structure, int index)
{
    return &structure->parser->listing->instructions.items[index];
}

static const struct block *innermost(const struct structure *structure)
{
    return &structure->open[structure->open_count - 1];
}

static int append_marker(struct structure *structure, enum asm_opcode opcode, int partner, int position)
{
    return unit_append(
        structure->parser,
        (struct asm_instruction){.opcode = opcode, .position = position, .partner = partner, .marker = true});
}

static void open_block(struct structure *structure, enum block_kind kind, int position)
{
    struct unit_parser *parser = structure->parser;
    parser->depth.ifs += kind == BLOCK_IF || kind == BLOCK_ELSE;
    parser->depth.loops += kind == BLOCK_LOOP;
    if (parser->depth.ifs > UNIT_MAX_IFS)
        compilation_fail(parser->compilation, position, "H1: ifs may nest at most %d deep", UNIT_MAX_IFS);
    if (parser->depth.loops > UNIT_MAX_LOOPS)
        compilation_fail(parser->compilation, position, "H1: loops may nest at most %d deep", UNIT_MAX_LOOPS);
    structure->open[structure->open_count++] =
        (struct block){kind, structure->block_count++, position, parser->listing->instructions.count,
                       parser->listing->header.usage.instructions};
}

static _Noreturn void fail_unclosed(const struct structure *structure)
{
    static const char *const messages[] = {
        [BLOCK_MAIN] = "R1: the block that starts at main: must be closed by endmain:",
        [BLOCK_SUBROUTINE] = "R14: this label starts a subroutine, which must be closed by ret or endNAME:",
        [BLOCK_IF] = "R13: this if must be closed by endif, inside the block that holds it",
        [BLOCK_ELSE] = "R13: this else must be closed by endif, inside the block that holds it",
        [BLOCK_LOOP] = "R15: this loop must be closed by endloop, inside the block that holds it",
    };
    const struct block *block = innermost(structure);
    compilation_fail(structure->parser->compilation, block->position, "%s", messages[block->kind]);
}

static void check_block_end(const struct structure *structure, const struct block *block, int position)
{
    struct compilation *compilation = structure->parser->compilation;
    const struct listing *listing = structure->parser->listing;
    const char *name = block_names[block->kind];
    if (listing->instructions.count == block->first)
        compilation_fail(compilation, position, "H4: %s may not be empty; put a nop in it", name);
    const struct asm_instruction *last = instruction_at(structure, listing->instructions.count - 1);
    if (last->opcode == ASM_CALL && block->kind == BLOCK_SUBROUTINE)
        compilation_fail(compilation, last->position,
                         "R18: a call may not come directly before ret; put a nop between them");
    if (last->opcode == ASM_CALL || last->opcode == ASM_JUMP || last->marker)
        compilation_fail(
            compilation, last->position,
            "H4: %s may not end in a jump, a call, a break or the end of an inner block; add a nop "
            "after this",
            name);
    int steps = listing->header.usage.instructions - block->first_step;
    if (steps > UNIT_MAX_BLOCK_STEPS && (block->kind == BLOCK_SUBROUTINE || block->kind == BLOCK_ELSE))
        compilation_fail(compilation, block->position,
                         "H5: %s may hold at most %d steps, and this one has %d; split it", name,
                         UNIT_MAX_BLOCK_STEPS, steps);
}

/* Closes the innermost block, which must be of one of the `kinds`, given as bits. */
static struct block close_block(struct structure *structure, unsigned kinds, int position, const char *stray)
{
    struct unit_parser *parser = structure->parser;
    if (!structure->open_count || !(kinds >> innermost(structure)->kind & 1))
        compilation_fail(parser->compilation, position, "%s", stray);
    struct block block = structure->open[--structure->open_count];
    if (block.kind != BLOCK_MAIN)
        check_block_end(structure, &block, position);
    parser->depth.ifs -= block.kind == BLOCK_IF || block.kind == BLOCK_ELSE;
    parser->depth.loops -= block.kind == BLOCK_LOOP;
    return block;
}

static void close_routine(struct structure *structure, enum block_kind kind, int position, const char *stray)
{
    int first = close_block(structure, 1U << kind, position, stray).first;
    int last = append_marker(structure, kind == BLOCK_MAIN ? ASM_END : ASM_RETURN, 0, position);
    LIST_APPEND(structure->parser->compilation, structure->parser->routines,
                (struct unit_routine){first, last});
}

static struct place here(const struct structure *structure, struct token name)
{
    const struct unit_parser *parser = structure->parser;
    return (struct place){name, parser->listing->instructions.count, parser->routines.count,
                          *innermost(structure)};
}

/* Consumes a label if there is one. */
static bool accept_label(struct lexer *lexer, struct token *name)
{
    struct lexer ahead = *lexer;
    if (lexer->token.kind != TOKEN_WORD)
        return false;
    *name = lexer_take(&ahead);
    if (!lexer_accept(&ahead, ":"))
        return false;
    *lexer = ahead;
    return true;
}

/* Whether some label outside the main block has no ret after it. If none has, then labels that start with
 * "end" are all ordinary ones, and a subroutine may run on past them. */
static bool has_closing_labels(struct lexer lexer)
{
    bool in_main = false, is_open = false;
    for (struct token label; lexer.token.kind != TOKEN_END;) {
        if (!accept_label(&lexer, &label)) {
            is_open &= !token_is(lexer_take(&lexer), "ret");
        } else if (token_is(label, "main") && is_open) {
            break;
        } else {
            is_open = !in_main && !token_is(label, "main");
            in_main = token_is(label, "main") || (in_main && !token_is(label, "endmain"));
        }
    }
    return is_open;
}

/* endNAME: ends the subroutine NAME, with or without a ret, unless more of its instructions follow. */
static bool ends_subroutine(const struct structure *structure, struct token label)
{
    const int prefix = strlen("end"), latest = structure->parser->routines.count - !structure->open_count;
    if (!structure->has_closing_labels || strncmp(label.text, "end", prefix) != 0)
        return false;
    int index = table_find(&structure->label_names, label.text + prefix, label.length - prefix);
    if (index < 0 || structure->labels.items[index].routine != latest ||
        structure->labels.items[index].block.kind != BLOCK_SUBROUTINE)
        return false;
    struct lexer ahead = structure->parser->lexer;
    for (struct token next; ahead.token.kind != TOKEN_END && !accept_label(&ahead, &next);
         lexer_take(&ahead)) {
        if (ahead.token.kind == TOKEN_WORD && strncmp(ahead.token.text, "def", strlen("def")) != 0)
            return false;
        while (ahead.token.kind > TOKEN_NEWLINE)
            lexer_take(&ahead);
    }
    return true;
}

static void define_label(struct structure *structure, struct token name)
{
    struct unit_parser *parser = structure->parser;
    if (token_is(name, "endmain")) {
        if (structure->open_count > 1)
            fail_unclosed(structure);
        close_routine(structure, BLOCK_MAIN, name.position, "R1: endmain: has no main: before it");
        return;
    }
    if (table_find(&structure->label_names, name.text, name.length) >= 0)
        compilation_fail(parser->compilation, name.position, "the label '%.*s' is already defined",
                         TOKEN_SPELLING(&parser->lexer, name));
    bool ends = ends_subroutine(structure, name);
    if (ends && !structure->open_count)
        return;
    if (token_is(name, "main")) {
        if (structure->open_count)
            fail_unclosed(structure);
        structure->main_routine = parser->routines.count;
        parser->listing->entry = parser->listing->instructions.count;
        open_block(structure, BLOCK_MAIN, name.position);
    } else if (!structure->open_count) {
        open_block(structure, BLOCK_SUBROUTINE, name.position);
    }
    int label = LIST_APPEND(parser->compilation, structure->labels, here(structure, name));
    table_add(parser->compilation, &structure->label_names, name.text, name.length, label);
    if (ends && structure->open_count > 1)
        fail_unclosed(structure);
    if (ends)
        close_routine(structure, BLOCK_SUBROUTINE, name.position, "");
}

/* Parses the condition of a mnemonic that ends in 'b' or 'c'. */
static void parse_condition(struct unit_parser *parser, char suffix, struct asm_instruction *instruction)
{
    struct asm_condition *condition = &instruction->condition;
    if (suffix == 'b') {
        condition->test = ASM_SOURCE_SET;
        instruction->sources[0] = unit_parse_register(parser, "b", "a b register");
        return;
    }
    for (int i = 0; i < 2; i++) {
        condition->expected[i] = unit_parse_integer(parser, 0, 1, "the expected value of a status flag");
        lexer_expect(&parser->lexer, ",");
    }
    condition->test = ASM_EITHER_STATUS + unit_parse_integer(parser, 0, 3, "a condition's mode");
}

static void parse_branch(struct structure *structure, struct token mnemonic, enum asm_opcode opcode)
{
    struct unit_parser *parser = structure->parser;
    struct asm_instruction instruction = {.opcode = opcode, .position = mnemonic.position};
    if (!token_is(mnemonic, "call")) {
        parse_condition(parser, mnemonic.text[mnemonic.length - 1], &instruction);
        lexer_expect(&parser->lexer, ",");
    }
    if (token_is(mnemonic, "jpb")) {
        instruction.condition.invert = !unit_parse_truth(parser);
        lexer_expect(&parser->lexer, ",");
    }
    struct token label = lexer_word(&parser->lexer, "a label");
    LIST_APPEND(parser->compilation, structure->references, here(structure, label));
    unit_append(parser, instruction);
}

static void parse_if(struct structure *structure, struct token mnemonic)
{
    struct asm_instruction instruction = {
        .opcode = ASM_JUMP, .position = mnemonic.position, .condition.invert = true};
    parse_condition(structure->parser, mnemonic.text[2], &instruction);
    unit_append(structure->parser, instruction);
    open_block(structure, BLOCK_IF, mnemonic.position);
}

/* The instruction before an if part or an else part is the jump that skips it. */
static void parse_else(struct structure *structure, int position)
{
    int first =
        close_block(structure, 1U << BLOCK_IF, position,
                    "R13: else needs an ifb or ifc as its innermost block, and each may have only one")
            .first;
    int jump = append_marker(structure, ASM_JUMP, 0, position);
    instruction_at(structure, first - 1)->target = jump + 1;
    open_block(structure, BLOCK_ELSE, position);
}

static void parse_endif(struct structure *structure, int position)
{
    int first = close_block(structure, 1U << BLOCK_IF | 1U << BLOCK_ELSE, position,
                            "R13: endif needs an ifb or ifc as its innermost block; blocks may not cross")
                    .first;
    int end = append_marker(structure, ASM_NOP, 0, position);
    instruction_at(structure, first - 1)->target = end;
}

static void parse_loop(struct structure *structure, int position)
{
    struct asm_source counter = unit_parse_register(structure->parser, "i", "an i register");
    unit_append(structure->parser,
                (struct asm_instruction){.opcode = ASM_LOOP, .position = position, .sources = {counter}});
    open_block(structure, BLOCK_LOOP, position);
}

static void parse_break(struct structure *structure, int position)
{
    struct unit_parser *parser = structure->parser;
    if (innermost(structure)->kind != BLOCK_LOOP)
        compilation_fail(
            parser->compilation, position,
            "H2: breakc must be directly inside a loop, and not in an if or a subroutine within it");
    struct asm_instruction instruction = {.opcode = ASM_JUMP, .position = position};
    parse_condition(parser, 'c', &instruction);
    int index = unit_append(parser, instruction);
    LIST_APPEND(parser->compilation, structure->breaks, index);
}

static void parse_endloop(struct structure *structure, int position)
{
    int loop = close_block(structure, 1U << BLOCK_LOOP, position,
                           "R15: endloop needs a loop as its innermost block; blocks may not cross")
                   .first -
               1;
    int repeat = append_marker(structure, ASM_REPEAT, loop, position);
    append_marker(structure, ASM_LEAVE_LOOP, loop, position);
    instruction_at(structure, loop)->partner = repeat;
    while (structure->breaks.count && structure->breaks.items[structure->breaks.count - 1] > loop)
        instruction_at(structure, structure->breaks.items[--structure->breaks.count])->target = repeat + 1;
}

static void parse_flow(struct structure *structure)
{
    struct lexer *lexer = &structure->parser->lexer;
    struct token word = lexer_word(lexer, "an instruction");
    int position = word.position;
    if (token_is(word, "nop") || token_is(word, "end") || token_is(word, "halt"))
        unit_append(structure->parser,
                    (struct asm_instruction){.opcode = token_is(word, "nop") ? ASM_NOP : ASM_END,
                                             .position = position});
    else if (token_is(word, "ifb") || token_is(word, "ifc"))
        parse_if(structure, word);
    else if (token_is(word, "else"))
        parse_else(structure, position);
    else if (token_is(word, "endif"))
        parse_endif(structure, position);
    else if (token_is(word, "call") || token_is(word, "callb") || token_is(word, "callc"))
        parse_branch(structure, word, ASM_CALL);
    else if (token_is(word, "jpb") || token_is(word, "jpc"))
        parse_branch(structure, word, ASM_JUMP);
    else if (token_is(word, "loop"))
        parse_loop(structure, position);
    else if (token_is(word, "breakc"))
        parse_break(structure, position);
    else if (token_is(word, "endloop"))
        parse_endloop(structure, position);
    else if (token_is(word, "ret"))
        close_routine(structure, BLOCK_SUBROUTINE, position,
                      structure->open_count > 1
                          ? "R17: ret may not be inside an if or a loop; close that block first"
                          : "R14: ret closes a subroutine; the main block finishes with end");
    else
        compilation_fail(structure->parser->compilation, position, "there is no instruction '%.*s'",
                         TOKEN_SPELLING(lexer, word));
}

static void parse_line(struct structure *structure)
{
    struct unit_parser *parser = structure->parser;
    struct lexer *lexer = &parser->lexer;
    for (struct token name; accept_label(lexer, &name);)
        define_label(structure, name);
    if (token_is(lexer->token, ";") || token_is(lexer->token, "."))
        LEXER_FAIL(lexer,
                   "this looks like picasso's syntax, with ; comments and .proc. Firefly reads DMP's: // "
                   "comments, #pragma, main: and endmain:");
    /* Some programs pad a subroutine after its ret, where nothing runs. */
    if (!structure->open_count && parser->routines.count)
        lexer_accept(lexer, "nop");
    if (lexer->token.kind > TOKEN_NEWLINE && !unit_parse_directive(parser)) {
        if (lexer->token.kind != TOKEN_WORD)
            lexer_expected(lexer, "an instruction, a label or a directive");
        if (!structure->open_count)
            LEXER_FAIL(lexer, "R1: an instruction must be between main: and endmain:, or in a subroutine");
        if (!unit_parse_arithmetic(parser))
            parse_flow(structure);
    }
    if (lexer->token.kind > TOKEN_NEWLINE)
        lexer_expected(lexer, "the end of the line (comments start with //)");
    lexer_take(lexer);
}

static const char *fault_in_jump(const struct structure *structure, const struct place *from,
                                 const struct place *to)
{
    if (from->routine != to->routine)
        return from->routine == structure->main_routine
                   ? "R19: a jump may not leave the main block; use a call"
                   : "R20: a jump may not leave its subroutine; use a call";
    if (from->block.number != to->block.number)
        return "R16: a jump may not leave or enter an if part, an else part or a loop; breakc leaves a loop";
    if (instruction_at(structure, to->instruction)->opcode == ASM_RETURN)
        return "R21: a jump may not land on ret; put a nop after the label";
    return NULL;
}

static const char *fault_in_call(const struct structure *structure, const struct place *to)
{
    if (to->block.kind != BLOCK_SUBROUTINE)
        return "R14: a call's target must be closed by ret: a label outside the main block and any if or "
               "loop";
    if (instruction_at(structure, to->instruction)->opcode == ASM_RETURN)
        return "H4: a subroutine may not be empty; put a nop after its label";
    return NULL;
}

static void resolve(struct structure *structure, const struct place *from)
{
    struct unit_parser *parser = structure->parser;
    struct asm_instruction *instruction = instruction_at(structure, from->instruction);
    if (token_is(from->name, "endmain"))
        compilation_fail(parser->compilation, from->name.position,
                         "R19: endmain: is outside the main block; put a label before an end instead");
    int label = table_find(&structure->label_names, from->name.text, from->name.length);
    if (label < 0)
        compilation_fail(parser->compilation, from->name.position, "there is no label '%.*s'",
                         TOKEN_SPELLING(&parser->lexer, from->name));
    const struct place *to = &structure->labels.items[label];
    const char *fault =
        instruction->opcode == ASM_CALL ? fault_in_call(structure, to) : fault_in_jump(structure, from, to);
    if (fault)
        compilation_fail(parser->compilation, from->name.position, "%s", fault);
    instruction->target = to->instruction;
    instruction->partner = parser->routines.items[to->routine].last;
}

/* Without a map for the position, o0 is the position if the program writes it and gives it no other meaning.
 */
static void map_default_position(struct unit_parser *parser)
{
    const struct listing *listing = parser->listing;
    for (int i = 0; i < listing->instructions.count && !listing->header.output_masks[VARYING_POSITION]; i++)
        if (asm_output_lanes(&listing->instructions.items[i]) & ~parser->mapped_lanes & ASM_ALL_COMPONENTS)
            unit_map_output(parser, VARYING_POSITION, 0, ASM_ALL_COMPONENTS);
}

void unit_parse(struct compilation *compilation, struct listing *listing, struct unit_search *search)
{
    struct unit_parser parser = {.compilation = compilation, .listing = listing, .search = search};
    struct structure structure = {.parser = &parser, .main_routine = -1};
    listing->header.stage = PROGRAM_VERTEX;
    lexer_init(&parser.lexer, compilation, true);
    unit_init_parameters(&parser);
    structure.has_closing_labels = has_closing_labels(parser.lexer);

    while (parser.lexer.token.kind != TOKEN_END)
        parse_line(&structure);
    if (structure.main_routine < 0)
        compilation_fail(compilation, 0, "R1: a program starts at main:, and this one has none");
    if (structure.open_count)
        fail_unclosed(&structure);
    for (int i = 0; i < structure.references.count; i++)
        resolve(&structure, &structure.references.items[i]);
    map_default_position(&parser);
    unit_check_flow(&parser);
    unit_count_patterns(compilation, listing);

    struct program_usage *usage = &listing->header.usage;
    usage->temporaries = __builtin_popcount(parser.temporaries);
    usage->attribs = __builtin_popcount(listing->header.generic_inputs);
    for (int i = 0; i < UNIT_PARAMETERS; i++)
        usage->parameters += parser.used[i];
}
