/* Any report is refused with a reason, or prints with no control character but the newline. */
#include "cli/summary.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1), *printed = NULL;
    const char *problem = NULL;
    size_t length = 0;
    json_object *report = summary_parse(memcpy(text, data, size), size, &problem);
    if (!report == !problem)
        abort();
    if (report) {
        FILE *out = open_memstream(&printed, &length);
        summary_print(out, report, NULL);
        summary_print(out, report, report);
        fclose(out);
    }
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)printed[i] < ' ' && printed[i] != '\n')
            abort();
    json_object_put(report);
    free(printed);
    free(text);
    return 0;
}
