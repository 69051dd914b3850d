#!/bin/bash
# Files that the first release saved or took must open, and mean the same. The .txt files and after.png are what that
# release made of them, so never record them again. Argument: the firefly command.
set -euo pipefail
firefly=$(readlink -f "$1")
cd "$(dirname "$0")"
result=$(mktemp --suffix .png)
trap 'rm "$result"' EXIT

"$firefly" effect --time 2 --clock 10:08:20 --frames 3 everything.pss before.png "$result"
# Two levels allow for the rounding of that release's 8-bit colour tables.
compare -metric AE -fuzz 0.8% "$result" after.png null:

"$firefly" check flow.vsh | diff - flow.txt
FIREFLY_CONSTANTS=constants.json "$firefly" report --constants | grep overridden | diff - constants.txt
"$firefly" report report.json | diff - report.txt
"$firefly" report page.html | diff - page.txt
