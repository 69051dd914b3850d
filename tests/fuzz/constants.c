/* Any file of constants is refused, or gives a model whose figures are finite. */
#include "fuzz/fuzz.h"
#include "model/power.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct model_constants constants = default_constants;
    char message[CONSTANTS_MESSAGE_BYTES] = "";
    if (!constants_parse(&constants, (const char *)data, size, message) && !*message)
        abort();
    struct work work = {.cycles = {[STAGE_VERTEX_SHADER] = 1e9, [STAGE_PIXEL_SHADER] = 1}};
    for (int gating = 0; gating < GATING_COUNT; gating++) {
        double joules = power_estimate(&work, gating, &constants).joules;
        if (!isfinite(joules) || joules < 0)
            abort();
    }
    return 0;
}
