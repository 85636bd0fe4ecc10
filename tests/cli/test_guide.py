"""Runs the commands of docs/guide.md, with little tuning, and holds its output against theirs."""

import re
import shutil
from pathlib import Path

from support import CLSWEEP
from support.daemon import DaemonTest
from support.terminal import TerminalTest

DOCS = Path(__file__).parents[2] / "docs"
GUIDES_URL = "http://127.0.0.1:8737"

# By a part of the command: what both the guide's output and the real one must have.
EXPECTED = {
    # A CPU with a long name turns the table into a list.
    "clsweep devices": [r"\bid\b.*\btype\b.*\bdriver\b.*\btarget\b", "pocl:0"],
    "cat model.txt": [re.escape((DOCS / "examples/model.txt").read_text().strip())],
    "clsweep tune": [
        r"Tuning 4 problems on pocl:0",
        r"problem +default.* +tuned.* +speed-up.* +family",
        r"Tried \d+ configs on pocl:0\..*find these results by themselves.*\n  clsweep explain '",
    ],
    "clsweep explain": [
        r"Runs the family depthwise-cpu \(match: exact\).*fastest correct config",
        r"family +estimated us +measured us +tried +failed +offers.*its winner",
        r"declined by +reason.*grouped +needs layout=nhwc",
        r"limit +least us +for.*reaches \d+% of the \w+ limit",
    ],
    "clsweep best": [r"m=2 [^\n]* exact .*m=4 [^\n]* nearest .*type=f16 +default "],
    "/v1/configs": [r'"target": .*"family_hash": .*"config": .*"match": "exact".*"alternatives"'],
    "/v1/jobs/1/events": [r'data: {"id":1,"state":"done".*"evaluated":[1-9]'],
    "/v1/jobs": [r'{"id":1,"state":"(queued|running)"'],
    "clsweep-example": [r"GFLOP/s, family \w+, match exact"],
    "clsweep compare": [r"Measuring 2 sides in alternation.*over 1 problem.*report is report.html"],
    "clsweep report": [r"ratio +features +same\s.*retuning", r"one launch, microseconds"],
}


def steps_of(guide):
    """Each command, and the output that is shown for it."""
    for block in re.findall(r"^```console\n(.*?)^```", guide, re.MULTILINE | re.DOTALL):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            yield step.split("\n", 1)


class Guide(DaemonTest, TerminalTest):
    url = GUIDES_URL

    def for_this_machine(self, command):
        """One trial for each problem, our own daemon, and PoCL again in the place of zink."""
        command = re.sub(r"--budget \S+", "--budget 10m --evals 1", command)
        command = re.sub(r'"budget": "\w+"', '"budget": "10m", "evals": 1', command)
        second = " ".join(self.added("zink"))
        command = command.replace("--device pocl ", f"{second} --device pocl:0 ")
        return command.replace(GUIDES_URL, self.url)

    def test_every_command_does_what_the_guide_shows(self):
        shutil.copytree(DOCS / "examples", self.home, dirs_exist_ok=True)
        self.environment["PATH"] = f"{CLSWEEP.parent}:{self.environment['PATH']}"
        unused = set(EXPECTED)
        for command, shown in steps_of((DOCS / "guide.md").read_text()):
            if command == "clsweep serve &":
                self.serve()
                continue
            words = ("-o", "pipefail", "-c", self.for_this_machine(command))
            screen = self.on_terminal(*words, program="bash", columns=100)
            part = next(part for part in EXPECTED if part in command)
            unused.discard(part)
            for pattern in EXPECTED[part]:
                for text in (shown, screen):
                    self.assertRegex(text, re.compile(pattern, re.DOTALL), command)
        self.assertEqual(unused, set())
        self.assertIn("<svg", (self.home / "report.html").read_text())
