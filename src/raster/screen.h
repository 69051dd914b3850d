#pragma once

struct pipe_screen;

/* The process's one software back end. It starts no thread until it has work. */
struct pipe_screen *raster_screen(void);
