/* A program's own copy of a library that the driver uses too, under the same soname. */
#pragma GCC visibility push(default)

const char *json_c_version(void);
const char *json_c_version(void) { return "own json-c"; }

/* The call goes through the dynamic loader, so a copy in the global scope would answer it. */
const char *plugin_describe(void);
const char *plugin_describe(void) { return json_c_version(); }
