# The compiler that Firefly's speed is measured with, and the oldest glibc that the package runs on.
c_compiler: [gcc]
c_compiler_version: ["12"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
