/* Sequences of GL calls, through the rasterizer. */
#include "fuzz/fuzz.h"
#include "robust/hostile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hostile_run(data, size);
    return 0;
}
