/* Putting other programs on Firefly. */
#pragma once

#include <stdbool.h>

/* The folder with the driver that belongs to this command, whether built or installed. NULL, after a line on
 * stderr, if there is none. */
const char *launch_driver_folder(void);

/* Sets the variables that put child processes on Firefly. Says why on stderr if it cannot. */
bool launch_prepare_environment(void);
