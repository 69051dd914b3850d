"""Reports and commands, as a user meets them. Arguments: the firefly command, and a program to profile."""
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FIREFLY, PROGRAM = (os.path.abspath(path) for path in sys.argv[1:3])
MARKUP = "</script><!--<img src=x onerror=alert(1)>\"&amp;"


class Reports(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def call(self, *command, status=0, prepare=None, **settings):
        variables = {f"FIREFLY_{name.upper()}": value for name, value in settings.items()}
        result = subprocess.run(command, cwd=self.folder, env=os.environ | variables, capture_output=True,
                                encoding="utf-8", timeout=100, preexec_fn=prepare)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def load(self, name):
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def test_counts_and_pictures_never_vary(self):
        picture = self.call(PROGRAM, "a").stdout
        sets = ["baseline"] + re.findall(r"\b(avx2|avx512)(?:vl)?\b", Path("/proc/cpuinfo").read_text())
        # A build may have only one instruction set.
        sets = [simd for simd in set(sets) if "FIREFLY_SIMD" not in self.call(PROGRAM, "a", simd=simd).stderr]
        reports = []
        for simd in sorted(set(sets)):
            for threads in "0", "3":
                result = self.call(PROGRAM, "a", report="a.json", simd=simd, threads=threads)
                self.assertEqual((result.stdout, result.stderr), (picture, ""))
                reports.append(self.load("a.json"))
                self.assertEqual(reports[-1], reports[0])
        report = reports[0]
        self.assertEqual([report["totals"][key] for key in ("frames", "vertices_shaded", "triangles_in")],
                         [5, 5 * (19600 + 90), 5 * (9800 + 30)])
        self.assertGreater(report["modelled"]["texture_misses"], 0)
        for equation in report["equations"]:
            self.assertAlmostEqual(equation["formula"], equation["counted"], places=5)
        self.assertEqual(os.listdir(self.folder), ["a.json"])

    def test_a_killed_program_leaves_a_report(self):
        self.call(PROGRAM, "a", "kill", report="a.json", status=-signal.SIGKILL)
        self.assertGreaterEqual(self.load("a.json")["totals"]["frames"], 4)
        self.assertIn("saved before it ended", self.call(FIREFLY, "report", "a.json").stdout)

    def test_a_full_disk_spares_the_earlier_report(self):
        def fill_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        for name in "a.json", "a.html":
            picture = self.call(PROGRAM, "a", report=name).stdout
            earlier = (self.folder / name).read_bytes()
            result = self.call(PROGRAM, "b", report=name, prepare=fill_disk)
            self.assertRegex(result.stderr, rf"\Afirefly: cannot write the report .*{name}: .*\n\Z")
            self.assertEqual((result.stdout, (self.folder / name).read_bytes()), (picture, earlier))
        self.assertCountEqual(os.listdir(self.folder), ["a.json", "a.html"])

    def test_a_killed_save_does_not_block_the_next_run(self):
        self.call(PROGRAM, "a", report="a.json", prepare=lambda: Path(f"a.json.{os.getpid()}").touch())
        self.assertTrue(self.load("a.json")["complete"])

    def test_a_bad_path_gets_one_line(self):
        (self.folder / "folder.html").mkdir()
        for path in "missing/a.json", "folder.html", "a.txt":
            result = self.call(PROGRAM, "a", report=path)
            self.assertRegex(result.stderr, rf"\Afirefly: .*{path}.*\n\Z")
            self.assertTrue(result.stdout)

    def test_any_label_stays_text(self):
        self.call(PROGRAM, MARKUP.encode() + b"\x1b\xff\xed\xa0\x80\xc3\xa9", report="a.json")
        self.assertEqual(self.load("a.json")["objects"][-1]["label"], MARKUP + "\x1b????\xe9")
        self.assertNotIn("\x1b", self.call(FIREFLY, "report", "a.json").stdout)

    @unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
    def test_the_page_draws_itself(self):
        program = self.folder / "<b>name"
        program.symlink_to(PROGRAM)
        self.call(program, MARKUP, report="a.html")
        page = self.call("chromium", "--headless", "--no-sandbox", "--disable-background-networking",
                         f"--user-data-dir={self.folder}/browser", "--dump-dom",
                         (self.folder / "a.html").as_uri()).stdout
        shown = page[page.index("<main>"):page.index("</main>")]
        for part in "<h1>&lt;b&gt;name", "&lt;img src=x", "<canvas", "<polyline", "<h2>Constants":
            self.assertIn(part, shown)
        self.assertNotRegex(shown, "<img|NaN|undefined")

    def test_reports_compare(self):
        (self.folder / "slow.json").write_text('{"clock_mhz": 100}')
        self.call(PROGRAM, "a", report="a.json")
        self.call(PROGRAM, MARKUP, report="b.html", constants="slow.json")
        compared = self.call(FIREFLY, "report", "a.json", "b.html").stdout
        self.assertRegex(compared, r"never gated: ms .* \+100\.0%")
        self.assertRegex(compared, r"pixels shaded a frame .* \+0\.0%")
        self.assertIn("not a Firefly report", self.call(FIREFLY, "report", "slow.json", status=1).stderr)

    def test_the_manual_lists_the_constants(self):
        manual = (Path(__file__).resolve().parents[2] / "docs/model.md").read_text(encoding="utf-8")
        for line in self.call(FIREFLY, "report", "--constants").stdout.splitlines():
            self.assertIn("| `{}` | {} | {} |".format(*line.split()[:3]), manual)

    def test_the_paper_is_met(self):
        lines = self.call(FIREFLY, "paper", "--plot", "paper.svg").stdout.splitlines()
        rows = [line[12:].split() for line in lines if re.search(r"[-+]\d+\.\d", line)]
        self.assertEqual(len(rows), 11)
        for row in rows:
            is_mean = len(row) == 6
            self.assertLessEqual(max(abs(float(row[2])), abs(float(row[5]))), 2 if is_mean else 8, row)
            self.assertEqual(row[6:7], row[7:8])
        self.assertEqual((self.folder / "paper.svg").read_text().count("height='13'"), 36)


unittest.main(argv=sys.argv[:1] + sys.argv[3:])
