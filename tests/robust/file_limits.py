"""A file past a limit of docs/limits.md is refused by name, within 1 GB and 10 seconds of CPU time.

The argument is the firefly command.
"""
import os
import resource
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

FIREFLY = os.path.abspath(sys.argv[1])
SHADER = '"!!ARBfp1.0 MOV result.color, 1; END"'


def each(pattern, count):
    return "".join(pattern.replace("@", str(number)) for number in range(count))


def fragment(text):
    return f"!!ARBfp1.0\n{text}\nEND"


def vertex(text):
    return f"!!ARBvp1.0\n{text}\nEND"


def unit(text, before=""):
    return f"{before}main:\n{text}\nmov o0, v0\nend\nendmain:\n"


def png(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(bytes(2))) + chunk(b"IEND")


# A file's name, its contents or size, and what the message must hold.
CASES = [
    ("text.fp", fragment(" " * (16 << 20)), "16"),
    ("instructions.fp", fragment("MOV result.color, 1;" * 4097), "4096"),
    ("temporaries.fp", fragment(each("TEMP t@;", 257)), "256"),
    ("constants.fp", fragment(each("MOV result.color, @;", 1025)), "1024"),
    ("vectors.vp", vertex(each("PARAM p@[] = {program.env[0..255]};", 300)), "65536"),
    ("env.fp", fragment("MOV result.color, program.env[256];"), "255"),
    ("local.fp", fragment("MOV result.color, program.local[1024];"), "1023"),
    ("attribute.vp", vertex("MOV result.color, vertex.attrib[16];"), "15"),
    ("address.vp", vertex("ADDRESS a, b;"), "limit is 1"),
    ("unit.fp", fragment("TEX result.color, 1, texture[16], 2D;"), "15"),
    ("coordinates.fp", fragment("MOV result.color, fragment.texcoord[8];"), "7"),
    ("offset.vp", vertex("ADDRESS a; PARAM p[] = {1}; MOV result.color, p[a.x + 1025];"), "102"),
    ("steps.vsh", unit("nop\n" * 513), "512"),
    ("definitions.vsh", unit("mov r0, A", "#define A B\n#define B A\n"), "defin"),
    ("text.pss", " " * (1 << 20) + " ", "1 MiB"),
    ("blocks.pss", "if (1) {" * 100000, "200"),
    ("brackets.pss", "let x = " + "(" * 1000000, "200"),
    ("signs.pss", "let x = " + "-" * 1000000, "200"),
    ("sum.pss", "let x = 1" + "+time" * 200000 + ";", "200"),
    ("parameters.pss", each("param p@ = 0 from 0 to 1;", 65), "64"),
    ("shaders.pss", each(f"shader s@ = {SHADER};", 257), "256"),
    ("surfaces.pss", each("surface s@ = allocsurf(1, 1);", 257), "256"),
    ("textures.pss", "load_noise(0, 1, 1);" * 65, "64"),
    ("side.pss", "surface s = allocsurf(16385, 1);", "16384"),
    ("pixels.pss", "surface s = allocsurf(16384, 8193);", "134217728"),
    ("texels.pss", "load_noise(0, 16384, 4097);", "67108864"),
    ("steps.pss", "for (i = 0 to 1e300) {}", "1000000"),
    ("passes.pss", f"shader s = {SHADER}; for (i = 0 to 256) {{ apply s; }}", "256"),
    ("shapes.pss", "for (i = 0 to 16384) { draw_point(i, 0); }", "16384"),
    ("table.cube", "LUT_3D_SIZE 257\n", "256"),
    ("curves.cube", "LUT_1D_SIZE 65537\n", "65536"),
    ("wide.png", png(16385, 1), "16384"),
    ("area.png", png(16384, 4097), "67108864"),
    ("bytes.png", (256 << 20) + 1, "256 MiB"),
    ("report.json", (64 << 20) + 1, "64 MiB"),
    ("nested.json", "[" * 1000000, "JSON"),
    ("model.constants", (1 << 20) + 1, "1 MiB"),
]


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def is_refused(arguments, wanted, **variables):
    result = subprocess.run([FIREFLY, *arguments], env={**os.environ, "FIREFLY_THREADS": "1", **variables},
                            preexec_fn=cap, capture_output=True, text=True)
    message = result.stderr.partition("\n")[0]
    good = result.returncode == 1 and wanted in message.rpartition(": ")[2] and len(result.stderr) < 2000
    print("ok" if good else f"FAILED with status {result.returncode}:", message[:200])
    return good


def file_is_refused(name, contents, wanted):
    path = Path(name)
    if isinstance(contents, int):
        path.touch()
        os.truncate(path, contents)
    else:
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    if path.suffix == ".constants":
        return is_refused(["report", "--constants"], wanted, FIREFLY_CONSTANTS=name)
    if path.suffix in (".cube", ".png"):
        Path("load.pss").write_text(f'load_texture(0, "{name}");')
        return is_refused(["check", "load.pss"], wanted)
    return is_refused(["report" if path.suffix == ".json" else "check", name], wanted)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    results = [file_is_refused(*case) for case in CASES]
    results.append(is_refused(["effect", ":".join(["invert"] * 33), "in.png", "out.png"], "32"))
sys.exit(not all(results))
