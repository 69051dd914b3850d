#include "exec/codegen/pages.h"

#include "util/macros.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_size_t bytes_in_use;
static atomic_bool refused;

static size_t in_whole_pages(size_t size) { return ALIGN_UP(size, (size_t)getpagesize()); }

static void *map_code(const void *code, size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    memcpy(pages, code, size);
    if (mprotect(pages, size, PROT_READ | PROT_EXEC) == 0)
        return pages;
    /* A policy may log each refusal, so it is asked only once. */
    if (errno != ENOMEM)
        refused = true;
    munmap(pages, size);
    return NULL;
}

const void *code_pages_create(const void *code, size_t size)
{
    const size_t bytes = in_whole_pages(size);
    void *pages = atomic_fetch_add(&bytes_in_use, bytes) + bytes <= CODE_BUDGET ? map_code(code, size) : NULL;
    if (!pages)
        bytes_in_use -= bytes;
    return pages;
}

void code_pages_destroy(const void *pages, size_t size)
{
    munmap((void *)pages, size);
    bytes_in_use -= in_whole_pages(size);
}

bool code_pages_available(void) { return !refused && bytes_in_use < CODE_BUDGET; }
size_t code_pages_bytes(void) { return bytes_in_use; }
