/* What is wrong with a text that a user wrote, and where. */
#pragma once

#include <stdbool.h>

struct text_error {
    bool out_of_memory; /* and not a fault in the text */
    int position;       /* in bytes, from 0 */
    int line, column;   /* from 1; the column counts UTF-8 characters */
    char message[256];  /* one line, without the place */
};

/* Writes "path:line:column: message", then the line, or the part of it around the position, and a caret. */
enum { TEXT_ERROR_REPORT_BYTES = 2048 };
void text_error_describe(char report[TEXT_ERROR_REPORT_BYTES], const char *path, const char *text, int length,
                         const struct text_error *error);

/* The bytes that a UTF-8 byte-order mark takes at the start of the text: 3 or 0. */
int byte_order_mark_size(const char *text, int length);
