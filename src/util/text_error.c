#include "util/text_error.h"

#include "util/macros.h"

#include <stdio.h>
#include <string.h>

enum { CONTEXT_BYTES = 100 };

int byte_order_mark_size(const char *text, int length)
{
    return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static bool ends_line(char c) { return c == '\n' || c == '\r'; }

void text_error_describe(char report[TEXT_ERROR_REPORT_BYTES], const char *path, const char *text, int length,
                         const struct text_error *error)
{
    int first = byte_order_mark_size(text, length), position = error->position;
    int start = MAX(position, first), end = start;
    while (start > MAX(first, position - CONTEXT_BYTES) && !ends_line(text[start - 1]))
        start--;
    while (end < MIN(length, position + CONTEXT_BYTES) && !ends_line(text[end]))
        end++;

    char *out =
        report + sprintf(report, "%.1024s:%d:%d: %s\n", path, error->line, error->column, error->message);
    for (int i = start; i < end; i++)
        *out++ = (unsigned char)text[i] < ' ' && text[i] != '\t' ? '?' : text[i];
    *out++ = '\n';
    for (int i = start; i < position; i++)
        if ((text[i] & 0xc0) != 0x80)
            *out++ = text[i] == '\t' ? '\t' : ' ';
    stpcpy(out, "^\n");
}
