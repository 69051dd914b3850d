#include "winsys/kms/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/vt.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LEAVE_SIGNAL = SIGUSR1, ENTER_SIGNAL = SIGUSR2 };
/* A program that is stopped must not lock the user into its terminal. */
enum { ANSWER_TIMEOUT_MILLISECONDS = 3000 };

static void send_byte(int socket, char byte) { send(socket, &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT); }

/* Returns TERMINAL_STOP if the other end has gone. */
static enum kms_terminal_event receive_event(int socket, int timeout_milliseconds)
{
    char event;
    if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, timeout_milliseconds) <= 0)
        return TERMINAL_TIMEOUT;
    return recv(socket, &event, 1, 0) == 1 ? (enum kms_terminal_event)event : TERMINAL_STOP;
}

/* Whether the kernel sent it: one that was meant for the program's whole group comes here too. */
static bool read_switch(int signals, bool *leaving)
{
    struct signalfd_siginfo info;
    if (read(signals, &info, sizeof info) != sizeof info)
        return false;
    *leaving = info.ssi_signo == LEAVE_SIGNAL;
    return info.ssi_code == SI_KERNEL;
}

static void relay_switches(int socket, int tty, int signals)
{
    struct pollfd sources[] = {{socket, POLLIN, 0}, {signals, POLLIN, 0}};
    while (poll(sources, 2, -1) > 0) {
        bool leaving;
        /* Anything else on the socket is an answer that came too late. */
        if (sources[0].revents && receive_event(socket, 0) == TERMINAL_STOP)
            return;
        if (!sources[1].revents || !read_switch(signals, &leaving))
            continue;
        send_byte(socket, leaving ? TERMINAL_LEAVE : TERMINAL_ENTER);
        if (leaving)
            receive_event(socket, ANSWER_TIMEOUT_MILLISECONDS);
        ioctl(tty, VT_RELDISP, leaving ? 1 : VT_ACKACQ);
    }
}

/* This is a copy of a threaded process, so it makes only system calls. */
static void run_child(int socket, const char *path)
{
    prctl(PR_SET_NAME, "firefly-vt");
    socket = dup2(socket, 0);
    closefrom(1);
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, LEAVE_SIGNAL);
    sigaddset(&wanted, ENTER_SIGNAL);
    int signals = signalfd(-1, &wanted, 0), tty = open(path, O_WRONLY | O_NOCTTY);
    struct vt_mode before, mode = {.mode = VT_PROCESS, .relsig = LEAVE_SIGNAL, .acqsig = ENTER_SIGNAL};
    if (signals < 0 || tty < 0 || ioctl(tty, VT_GETMODE, &before) || before.mode != VT_AUTO ||
        ioctl(tty, VT_SETMODE, &mode))
        return;
    send_byte(socket, TERMINAL_ENTER);
    relay_switches(socket, tty, signals);
    /* A switch may be waiting. The program may also have taken the terminal over by now. */
    if (!ioctl(tty, VT_GETMODE, &mode) && mode.relsig == LEAVE_SIGNAL && mode.acqsig == ENTER_SIGNAL) {
        ioctl(tty, VT_RELDISP, 1);
        ioctl(tty, VT_SETMODE, &before);
    }
}

bool kms_terminal_init(struct kms_terminal *terminal)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return false;
    *terminal = (struct kms_terminal){.socket = ends[0], .child_socket = ends[1]};
    return true;
}

void kms_terminal_follow(struct kms_terminal *terminal)
{
    char name[16], path[32];
    FILE *active = fopen("/sys/class/tty/tty0/active", "re");
    if (!active)
        return;
    bool found = fscanf(active, "%15s", name) == 1;
    fclose(active);
    if (!found || snprintf(path, sizeof path, "/dev/%s", name) < 0 || access(path, W_OK))
        return;
    /* With no flags this is fork, but without SIGCHLD and without the program's fork handlers. */
    pid_t child = (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
    if (!child) {
        run_child(terminal->child_socket, path);
        send_byte(0, TERMINAL_TIMEOUT);
        syscall(SYS_exit_group, 0);
    }
    if (child < 0)
        return;
    terminal->child = child;
    receive_event(terminal->socket, ANSWER_TIMEOUT_MILLISECONDS); /* until it has the terminal, or gives up */
}

enum kms_terminal_event kms_terminal_wait(struct kms_terminal *terminal, int timeout_milliseconds)
{
    return receive_event(terminal->socket, timeout_milliseconds);
}

void kms_terminal_allow_switch(struct kms_terminal *terminal) { send_byte(terminal->socket, TERMINAL_LEAVE); }

void kms_terminal_stop(struct kms_terminal *terminal) { shutdown(terminal->socket, SHUT_RD); }

void kms_terminal_finish(struct kms_terminal *terminal)
{
    /* Closing alone would not do if the program has forked. */
    shutdown(terminal->socket, SHUT_RDWR);
    if (terminal->child)
        TEMP_FAILURE_RETRY(waitpid(terminal->child, NULL, __WCLONE));
    close(terminal->socket);
    close(terminal->child_socket);
}
