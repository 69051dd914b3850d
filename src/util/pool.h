/* Recycles the large blocks that every frame needs, which malloc would hand back to the kernel and fault in
 * again. Thread-safe. */
#pragma once

#include <stddef.h>

enum { POOL_ALIGNMENT = 64 };

/* The contents are arbitrary. NULL when memory runs out. */
void *pool_allocate(size_t size);
/* `size` is what the block was allocated with. NULL is allowed. */
void pool_free(void *block, size_t size);

/* The same for texels, which are too many to round up: large blocks are kept for requests of just their size.
 * That is what streaming textures make. */
void *pool_allocate_exact(size_t size);
void pool_free_exact(void *block, size_t size);

/* For a fork handler: no other thread may be inside the pool while the process is copied. */
void pool_lock(void);
void pool_unlock(void);
