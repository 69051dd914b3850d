/* Takes the input as a .cube file. What is refused must have a sound error, and what is accepted is a cube.
 */
#include "effects/picture.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct file_contents text = {memcpy(calloc(size + 1, 1), data, size), size};
    struct picture table = {0};
    struct text_error error;
    if (picture_from_cube(&table, text, &error)
            ? table.width < 2 || table.width > TABLE_MAX_SIZE || table.depth != table.width || !table.words
            : (size_t)error.position > size || error.line < 1 || !error.message[0])
        abort();
    free(table.words);
    free(text.bytes);
    return 0;
}
