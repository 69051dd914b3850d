/* From a program's texture instruction to the sampler's request, for fragments and for vertices. */
#pragma once

#include "exec/batch.h"
#include "raster/sampler/request.h"

/* Fills in the unit and the arrays. */
static inline void request_take_operands(struct sample_request *request, const struct exec_request *given)
{
    request->unit = given->sample->sampler;
    request->lod = (const vf *)given->lod;
    for (int axis = 0; axis < 3; axis++) {
        request->coords[axis] = (const vf *)given->coords[axis];
        request->ddx[axis] = (const vf *)given->ddx[axis];
        request->ddy[axis] = (const vf *)given->ddy[axis];
    }
    for (int channel = 0; channel < 4; channel++)
        request->floats[channel] = (vf *)given->results[channel];
}
