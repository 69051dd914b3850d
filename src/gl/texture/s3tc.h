#pragma once

#include "pipe/resource.h"

/* Compresses up to four rows of tightly packed RGBA8 words into a row of S3TC blocks. */
void s3tc_encode_row(enum pipe_format format, uint8_t *blocks, int width, int height, const uint32_t *words);
