#include "raster/fragment/primitives.h"

#define COUNT_4(each, from) each(from), each((from) + 1), each((from) + 2), each((from) + 3)
#define COUNT_16(each, from)                                                                                 \
    COUNT_4(each, from), COUNT_4(each, (from) + 4), COUNT_4(each, (from) + 8), COUNT_4(each, (from) + 12)
#define COUNT_64(each, from)                                                                                 \
    COUNT_16(each, from), COUNT_16(each, (from) + 16), COUNT_16(each, (from) + 32),                          \
        COUNT_16(each, (from) + 48)

#define ONCE(number) (number)
#define FOUR_TIMES(number) (number), (number), (number), (number)
#define EIGHT_TIMES(number) FOUR_TIMES(number), FOUR_TIMES(number)
#define AS_HALVES(index)                                                                                     \
    ((index) % TILE_BLOCKS_ACROSS * BLOCK_SIZE | (index) / TILE_BLOCKS_ACROSS * BLOCK_SIZE << 16)

_Alignas(64) const float tile_columns[TILE_SIZE] = {COUNT_64(ONCE, 0)};
_Alignas(64) const float tile_rows[TILE_SIZE * BLOCK_SIZE] = {COUNT_64(FOUR_TIMES, 0)};
_Alignas(64) const int16_t tile_column_channels[TILE_SIZE * 4] = {COUNT_64(FOUR_TIMES, 0)};
_Alignas(64) const int16_t tile_row_channels[TILE_SIZE * 8] = {COUNT_64(EIGHT_TIMES, 0)};
const int32_t tile_blocks_as_halves[TILE_BLOCKS] = {COUNT_64(AS_HALVES, 0), COUNT_64(AS_HALVES, 64),
                                                    COUNT_64(AS_HALVES, 128), COUNT_64(AS_HALVES, 192)};
