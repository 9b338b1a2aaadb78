"""What lehmer writes and ships, with the programs that it is for: a browser, promtool, systemd and
Slurm. The last needs root, for a network namespace that has only loopback."""
import json
import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/cli"))
import test_status  # noqa: E402

from harness import BUILD, CliTest, res64  # noqa: E402


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900,
                          **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


class Views(test_status.BusyFolder):
    def browse(self, *arguments):
        """The browser resolves no name, so the page must do without any other file."""
        return output_of("chromium", "--headless", "--no-sandbox", "--disable-gpu",
                         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                         f"--user-data-dir={self.scratch()}", "--enable-logging=stderr", *arguments)

    def test_the_page_in_a_browser(self):
        self.start_busy()
        self.wait_until(lambda: self.run_program("--status", "--html")[0].count("<path") == 6)
        self.run_program("--status", "--html", "--output", "status.html")
        page = self.read("status.html").decode()
        # A frame lets a script measure what is drawn, and count the page's reloads.
        self.write("frame.html", """<iframe src="old.html" width="1100" height="1200"></iframe>
            <pre></pre><script>
            const frame = document.querySelector("iframe"), loads = [];
            frame.onload = () => {
              const page = frame.contentDocument;
              loads.push({lines: [...page.querySelectorAll("path")].map(p => p.getBBox().x),
                          bars: page.querySelectorAll("progress").length,
                          stamp: page.getElementById("written").className,
                          hasLine: page.body.innerText.includes("<script>")});
              document.querySelector("pre").textContent = JSON.stringify(loads);
            };</script>""")
        self.write("old.html", re.sub(r'data-time="\d+"', 'data-time="1"', page))
        dom = self.browse("--allow-file-access-from-files", "--virtual-time-budget=40000",
                          "--dump-dom", (self.folder / "frame.html").as_uri())
        self.assertNotIn("CONSOLE", dom)
        loads = json.loads(re.search("<pre>(.*)</pre>", dom)[1])
        self.assertGreater(len(loads), 1, "it refreshes itself")
        self.assertEqual([48 <= x <= 316 for x in loads[0].pop("lines")], [True] * 6)
        self.assertEqual(loads[0], {"bars": 3, "stamp": "bad", "hasLine": True})
        if picture := os.environ.get("SCREENSHOT"):
            self.browse(f"--screenshot={picture}", "--window-size=1100,1250",
                        (self.folder / "status.html").as_uri())

    def test_the_metrics_with_promtool(self):
        def check():
            metrics, _ = self.run_program("--status", "--prometheus")
            self.assertEqual(output_of("promtool", "check", "metrics", input=metrics), "")

        check()
        self.start_busy()
        check()


class Managers(CliTest):
    def test_the_unit(self):
        unit = (ROOT / "deploy/lehmer.service").read_text()
        self.write("lehmer.service", unit.replace("ExecStart=lehmer",
                                                  f"ExecStart={BUILD}/lehmer_emulated"))
        self.assertEqual(output_of("systemd-analyze", "verify", self.folder / "lehmer.service"), "")

    def test_the_batch_script_is_requeued_before_its_time_limit(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin/lehmer").symlink_to(BUILD / "lehmer_emulated")
        shutil.copy(ROOT / "deploy/lehmer.sbatch", self.folder)
        self.write("worktodo.txt", "Test=523\nTest=1257787\n")
        output_of("unshare", "--net", "bash", Path(__file__).with_name("one_node_slurm"),
                  cwd=self.folder)
        log = self.read("lehmer.log").decode()
        stopped = re.search(r"M1257787 stopped at iteration (\d+)", log)[1]
        self.assertIn(f"Resuming M1257787 at iteration {stopped} ", log)
        self.assertEqual(log.count("M1257787 stopped"), 2)
        self.assertRegex(self.read("job").decode(), "Restarts=1 ")
        self.assertEqual([r["res64"] for r in self.results()], [res64(523, 521).upper()])


if __name__ == "__main__":
    unittest.main()
