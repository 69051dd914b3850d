/* The libraries that a program would have had without Firefly. Each function returns a handle, or NULL. */
#pragma once

/* The first EGL vendor that is installed. NULL too if libEGL's list has vendors besides Firefly. */
void *system_open_egl_vendor(void);

/* The next libOSMesa.so.8 on the library path. */
void *system_open_osmesa(void);
