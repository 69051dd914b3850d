/* Which presses of the effects' key count for a window. */
#include "winsys/window.h"

#include <X11/keysym.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Nothing shows when the driver has heard of a press that it ignores, so this gives it time. */
static void press(KeyCode key)
{
    char number[8];
    snprintf(number, sizeof number, "%d", key);
    XSync(display, False);
    pid_t child;
    int status = -1;
    /* A sanitized driver cannot be loaded into a plain program. */
    unsetenv("LD_PRELOAD");
    char *command[] = {"xdotool", "key", number, NULL};
    assert_int_equal(posix_spawnp(&child, command[0], NULL, NULL, command, environ), 0);
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    usleep(300000);
}

static bool is_inverted(void)
{
    clear_to(rgba(0, 0, 0, 255));
    glXSwapBuffers(display, window);
    return drawable_shows(window, &(uint32_t){rgba(255, 255, 255, 255)}, 1, 1, 0);
}

static void focus(Window target) { XSetInputFocus(display, target, RevertToNone, CurrentTime); }

static void focus_is_judged_at_the_press(UNUSED void **state)
{
    Window other = XCreateSimpleWindow(display, DefaultRootWindow(display), 300, 0, 50, 50, 0, 0, 0);
    XMapWindow(display, other);
    KeyCode key = XKeysymToKeycode(display, XK_F12);
    assert_true(is_inverted());
    focus(other);
    press(key);
    focus(window);
    assert_true(is_inverted());
    press(key);
    focus(other);
    assert_false(is_inverted());
}

static void key_follows_a_new_key_map(UNUSED void **state)
{
    KeyCode old_key = XKeysymToKeycode(display, XK_F12), new_key = XKeysymToKeycode(display, XK_F11);
    assert_true(is_inverted());
    focus(window);
    press(new_key); /* which also makes xdotool's keyboard the one whose map is changed */
    XChangeKeyboardMapping(display, old_key, 1, &(KeySym){XK_F11}, 1);
    XChangeKeyboardMapping(display, new_key, 1, &(KeySym){XK_F12}, 1);
    press(old_key);
    assert_true(is_inverted());
    press(new_key);
    assert_false(is_inverted());
}

int main(void)
{
    setenv("FIREFLY_EFFECTS", "invert", 1);
    setenv("FIREFLY_EFFECTS_KEY", "F12", 1);
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(focus_is_judged_at_the_press),
        WINDOW_TEST(key_follows_a_new_key_map),
    };
    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
