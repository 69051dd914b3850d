/* Which of a draw's attributes feeds each input of the vertex stage.
 *
 * The fixed function reads the conventional attributes, and GLSL reads exactly those that it names. Generic
 * attribute 0 is always another name for the position.
 *
 * Assembly programs were written for hardware on which generic attribute n is a conventional one. So each of
 * their inputs takes whichever of the two has an array, and prefers the one that the program names. */
#include "compiler/glsl/glsl.h"
#include "gl/vertex/immediate.h"

static unsigned attrib_of_source(unsigned source)
{
    if (source < GLSL_SOURCE_GENERIC0)
        return source;
    source -= GLSL_SOURCE_GENERIC0;
    return source < GL_VERTEX_GENERIC_COUNT ? gl_generic_attrib_number(source) : PIPE_ATTRIB_INSTANCE;
}

void gl_route_inputs(struct gl_routes *routes, const struct program *program, const uint8_t *sources)
{
    const uint64_t conventional = (2U << PIPE_ATTRIB_EDGE_FLAG) - 1;
    *routes = (struct gl_routes){.table = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
                                 .read = 1U << PIPE_ATTRIB_POSITION | 1U << PIPE_ATTRIB_EDGE_FLAG |
                                         1ULL << PIPE_ATTRIB_GENERIC0,
                                 .given = routes->given,
                                 .programmed = program};
    if (!program) {
        routes->read |= conventional;
    } else if (sources) {
        FOR_EACH_BIT (input, program->inputs) {
            routes->table[input] = attrib_of_source(sources[input]);
            routes->read |= 1ULL << routes->table[input];
        }
    } else {
        routes->aliased = program->inputs & ~1U;
        routes->named_generic = program->generic_inputs;
        routes->read |= routes->aliased | (uint64_t)routes->aliased << PIPE_ATTRIB_GENERIC0;
    }
}

void gl_route_aliases(struct gl_routes *routes, uint64_t arrays)
{
    uint32_t conventional = arrays, generic = arrays >> PIPE_ATTRIB_GENERIC0, named = routes->named_generic;
    uint32_t chosen = (generic & (named | ~conventional)) | (~conventional & named & routes->given);
    FOR_EACH_BIT (input, routes->aliased)
        routes->table[input] = input + (chosen >> input & 1 ? PIPE_ATTRIB_GENERIC0 : 0);
}
