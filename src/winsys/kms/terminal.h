/* Following switches between virtual terminals.
 *
 * The kernel holds up a switch until the card has been given back, but says so only with a signal to a whole
 * process, and the program's signals are not the driver's to use. So a small child process takes the signals
 * and passes them on through a socket. It raises no SIGCHLD, the program's wait() does not see it, and it
 * ends when the program does. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct kms_terminal {
    int socket, child_socket;
    pid_t child; /* 0 if no terminal is followed */
};

enum kms_terminal_event { TERMINAL_TIMEOUT, TERMINAL_LEAVE, TERMINAL_ENTER, TERMINAL_STOP };

/* On failure errno says why. */
bool kms_terminal_init(struct kms_terminal *terminal);
void kms_terminal_finish(struct kms_terminal *terminal);

/* Follows the terminal that is on the screen, unless there is none, the user may not open it, or something
 * else follows it already. Signals must be blocked. The child keeps the caller's mappings, so the card must
 * have none yet. */
void kms_terminal_follow(struct kms_terminal *terminal);

/* A negative timeout is for ever. TERMINAL_LEAVE must be answered with kms_terminal_allow_switch. */
enum kms_terminal_event kms_terminal_wait(struct kms_terminal *terminal, int timeout_milliseconds);
void kms_terminal_allow_switch(struct kms_terminal *terminal);

/* From any thread: makes kms_terminal_wait return TERMINAL_STOP. */
void kms_terminal_stop(struct kms_terminal *terminal);
