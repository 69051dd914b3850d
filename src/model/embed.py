"""Prints a file's bytes as the inside of a C initialiser."""
import sys
from pathlib import Path

print("".join(f"'\\x{byte:02x}'," for byte in Path(sys.argv[1]).read_bytes()))
