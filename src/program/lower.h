/* From the IR to the graph, and from the graph to a program. */
#pragma once

#include "program/graph.h"
#include "program/ir.h"

/* Gives the four components of an arithmetic or texture instruction, from those of its sources. */
void lower_arithmetic(struct graph *graph, const struct ir *ir, const struct ir_instruction *instruction,
                      int sources[3][4], int result[4]);

void lower_program(struct graph *graph, const struct ir *ir);

/* Completes a copy of `header`. */
struct program *emit_program(struct graph *graph, const struct program *header);

/* Turns text into a graph, and has `emit` make what `result` points to. Returns false on an error. */
typedef void graph_emitter(struct graph *graph, const struct program *header, void *result);
bool compile_text(enum program_language language, const char *text, size_t length, struct text_error *error,
                  graph_emitter *emit, void *result);
