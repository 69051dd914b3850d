#pragma once

/* Writes "firefly: ", the message and a newline to stderr as one line. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
