"""deploy/slurm-array.sh on a Slurm of one node, on loopback. scripts/check-slurm runs this."""

import getpass
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from support import BUILD
from support.daemon import DaemonTest, free_port

SCRIPT = Path(__file__).parents[2] / "deploy/slurm-array.sh"
SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=2
PartitionName=all Nodes=node Default=YES State=UP
"""


class Slurm(DaemonTest):
    def start_service(self, program, *words):
        process = subprocess.Popen(
            [f"/usr/sbin/{program}", *words], env=self.environment, stderr=subprocess.DEVNULL
        )
        self.enterContext(process)
        self.addCleanup(process.terminate)

    def start_slurm(self):
        # Slurm's settings cannot hold a path with a space, as the test's home has.
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        host = socket.gethostname().split(".")[0]
        text = SETTINGS.format(
            host=host, ports=[free_port(), free_port()], user=getpass.getuser(), folder=folder
        )
        (folder / "slurm.conf").write_text(text)
        (folder / "spool").mkdir()
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))
        self.environment["SLURM_CONF"] = str(folder / "slurm.conf")
        files = [f"--{name}-file={folder / name}" for name in ("key", "pid", "seed")]
        self.start_service("munged", "-F", "--force", f"--socket={folder}/munge.socket", *files)
        self.wait_until((folder / "munge.socket").exists)
        self.start_service("slurmctld", "-D")
        self.start_service("slurmd", "-D", "-N", "node")
        self.wait_until(
            lambda: "idle\n" in self.start("-ho", "%T", program="sinfo").communicate()[0]
        )

    def test_an_array_tunes_each_problem_once(self):
        self.environment["CLSWEEP_TOKEN"] = "secret"
        self.serve_without_devices()
        self.start_slurm()
        self.environment.update(
            CLSWEEP_SERVER=self.url, PATH=f"{BUILD / 'bin'}:{os.environ['PATH']}"
        )
        problems = [f"gemm m={m} n=32 k=32" for m in (16, 32, 48, 64, 80)]
        words = ("--wait", "--array=1-3", "--output=task-%a.log", SCRIPT)
        self.run_program(*words, *problems, "--only", "plain", "--evals", 2, program="sbatch")
        served = self.ok("/v1/configs", device=self.best()["target"])
        self.assertEqual([result["problem"] for result in served], problems)
        logs = "".join(log.read_text() for log in self.home.glob("task-*.log"))
        self.assertEqual([logs.count(problem) for problem in problems], [1] * 5)
        self.assertFalse(self.database.exists())
