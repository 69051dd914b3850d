/* Takes the input as a .cube file. What is refused must have a sound error, and what is accepted is a cube.
 */
#include "effects/table.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct file_contents text = {memcpy(calloc(size + 1, 1), data, size), size};
    struct text_error error;
    struct pipe_color_table *table = table_from_cube(text, &error);
    if (table ? table->size < 2 || table->size > TABLE_MAX_SIZE ||
                    MAX(table->curves.size, table->lattice.size) < 2
              : (size_t)error.position > size || error.line < 1 || !error.message[0])
        abort();
    ref_drop(table);
    free(text.bytes);
    return 0;
}
