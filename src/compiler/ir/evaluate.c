#include "compiler/ir/semantics.h"

uint32_t ir_evaluate(enum ir_op op, uint32_t a, uint32_t b, uint32_t c)
{
    return ir_operate(op, vi_splat((int32_t)a), vi_splat((int32_t)b), vi_splat((int32_t)c))[0];
}
