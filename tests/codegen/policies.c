/* Draws one picture under policies that forbid executable memory. Each is a seccomp filter in a child
 * process. */
#include "exec/codegen/pages.h"
#include "gl/harness.h"
#include "util/cpu.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 256, NO_SECCOMP = 77 };

struct outcome {
    size_t code_bytes;
    uint32_t pixels[SIZE * SIZE];
};

/* The system answers with `action` when a mapping is to have all of `rights`. */
static bool forbid(unsigned rights, unsigned action)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, rights),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rights, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ARRAY_COUNT(filter), filter}) == 0;
}

static void draw(struct outcome *outcome)
{
    static const char text[] =
        "!!ARBfp1.0 TEMP a; MUL a, fragment.position, 0.05; SIN a.x, a.x; COS a.y, a.y;"
        "MUL a.z, a.x, a.y; MAD result.color, a, 0.5, 0.5; END";
    harness_open(SIZE, SIZE, NULL);
    glEnable(GL_FRAGMENT_PROGRAM_ARB);
    glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, sizeof text - 1, text);
    glRectf(-1, -1, 1, 1);
    glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, outcome->pixels);
    assert_gl_error(GL_NO_ERROR);
    outcome->code_bytes = code_pages_bytes();
}

static struct outcome *draw_under(const char *jit, unsigned rights, unsigned action)
{
    struct outcome *outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(outcome, MAP_FAILED);
    const pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", true);
        setenv("FIREFLY_JIT", jit, true);
        unsetenv("FIREFLY_SIMD");
        if (!forbid(rights, action))
            _exit(NO_SECCOMP);
        draw(outcome);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_SECCOMP)
        skip();
    assert_int_equal(status, 0);
    return outcome;
}

static struct outcome *draw_as_usual(void)
{
    return draw_under("1", PROT_WRITE | PROT_EXEC, SECCOMP_RET_KILL_PROCESS);
}

static void no_page_is_both_writable_and_executable(UNUSED void **state)
{
    const struct outcome *outcome = draw_as_usual();
    assert_true(outcome->code_bytes > 0 || cpu_simd_level() < SIMD_LEVEL_AVX2);
    assert_int_not_equal(outcome->pixels[0], outcome->pixels[SIZE * SIZE - 1]);
}

static void expect_interpreted(const struct outcome *outcome)
{
    assert_int_equal(outcome->code_bytes, 0);
    assert_memory_equal(outcome->pixels, draw_as_usual()->pixels, sizeof outcome->pixels);
}

static void a_refusal_gives_the_same_picture(UNUSED void **state)
{
    expect_interpreted(draw_under("1", PROT_EXEC, SECCOMP_RET_ERRNO | EACCES));
}

static void the_setting_keeps_the_driver_from_asking(UNUSED void **state)
{
    expect_interpreted(draw_under("0", PROT_EXEC, SECCOMP_RET_KILL_PROCESS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_page_is_both_writable_and_executable),
                                       cmocka_unit_test(a_refusal_gives_the_same_picture),
                                       cmocka_unit_test(the_setting_keeps_the_driver_from_asking)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
