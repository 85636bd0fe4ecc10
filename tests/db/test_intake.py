"""What import, merge and pull do with unsound records and with damaged files."""

import gzip
import json
import resource
import subprocess

from support import SMALL
from support.daemon import DaemonTest, export, trial_like, winner_like


class Intake(DaemonTest):
    def setUp(self):
        super().setUp()
        self.devices = self.json("devices")
        self.result = self.json("best", SMALL, "--only", "plain")[0]
        self.sound = winner_like(self.result)
        self.outside = winner_like(self.result, config={"GROUP_SIZE": 3}, time_us=1.0)

    def write(self, name, winners=(), trials=()):
        (self.home / name).write_text(json.dumps(export(self.devices, winners, trials)))
        return name

    def served(self, database):
        return self.json("best", SMALL, "--db", database)[0]["time_us"]

    def hold_an_unsound_winner(self):
        """As an earlier release's import leaves a database."""
        self.json("db", "import", self.write("sound.json", [self.sound]))
        self.query("UPDATE winners SET config = '{\"GROUP_SIZE\":3}', time_us = 1")

    def test_unsound_records_are_counted_and_kept_but_never_serve(self):
        too_fast = winner_like(self.result, time_us=2**-30)
        from_the_future = trial_like(self.result, "wrong", at=10**15)
        self.write("bad.json", [self.outside, too_fast], [from_the_future])
        self.write("sound.json", [self.sound])
        for database, order in (("a", ("bad", "sound")), ("b", ("sound", "bad"))):
            errors = "".join(
                self.run_program("db", "import", f"{name}.json", "--db", database)[1]
                for name in order
            )
            self.assertIn("3 unsound records were set aside", errors)
            self.assertEqual(self.served(database), 10)
        self.assertEqual(self.json("db", "merge", "a")["set_aside"], 3)
        self.assertEqual(self.served(self.database), 10)
        whole = self.json("db", "export")
        self.assertEqual((len(whole["winners"]), len(whole["trials"])), (3, 1))
        self.assertIn(self.outside, whole["winners"])
        self.json("db", "prune", "--host", "test")
        self.assertEqual(self.query("SELECT * FROM set_aside"), [])

    def test_an_impossible_device_is_set_aside_with_its_records(self):
        self.devices[0]["compute_units"] = 0
        counts = self.json("db", "import", self.write("bad.json", [self.sound]))
        self.assertEqual(counts, {"targets": 0, "trials": 0, "winners": 0, "set_aside": 2})
        self.assertEqual(self.json("db", "export")["winners"], [self.sound])

    def test_an_unsound_winner_that_is_held_gives_way(self):
        self.hold_an_unsound_winner()
        self.assertEqual(self.json("db", "import", "sound.json")["winners"], 1)
        self.assertEqual(self.served(self.database), 10)

    def test_pull_vets_too(self):
        self.hold_an_unsound_winner()
        self.json("db", "import", "sound.json", "--db", "mine")
        self.database.rename(self.home / "central.db")
        self.serve_without_devices()
        self.assertEqual(self.json("pull", self.url, "--db", "mine")["set_aside"], 1)
        self.assertEqual(self.served("mine"), 10)

    def test_what_this_release_cannot_judge_passes_whole(self):
        changes = ({"family": "mine"}, {"family_hash": "older"}, {"problem": "fft n=8"})
        winners = [{**self.outside, **change} for change in changes]
        counts = self.json("db", "import", self.write("other.json", winners))
        self.assertEqual(counts, {"targets": 1, "trials": 0, "winners": 3})
        self.assertCountEqual(self.json("db", "export")["winners"], winners)

    def test_failures_count_wherever_they_stand_in_the_file(self):
        self.json("db", "import", self.write("sound.json", [self.sound]))
        other = 16 if self.result["config"]["GROUP_SIZE"] == 1 else 1
        faster = winner_like(self.result, config={"GROUP_SIZE": other}, time_us=5.0)
        records = export(self.devices, [faster], [trial_like(faster, "wrong")])
        text = "\ufeff" + json.dumps(dict(reversed(records.items())), indent=2)
        process = self.start("db", "import", "/dev/stdin", "--json", stdin=subprocess.PIPE)
        self.assertEqual(json.loads(process.communicate(text)[0])["trials"], 1)
        self.assertEqual(self.served(self.database), 10)

    def test_a_malformed_export_names_the_place_and_stores_nothing(self):
        trials = ",\n".join([json.dumps(trial_like(self.result))] * 3000)
        whole = json.dumps(export(self.devices)).replace('"trials": []', f'"trials": [\n{trials}]')
        for old, new, message in (
            ('"ok"', '"fine"', "bad:3001:1: trials[2999]: field 'outcome'"),
            ('{"target"', "{?", "bad:3001:2: not valid JSON"),
            ("}]}", "", "it is cut off"),
            ("]}", "]} {}", "more follows"),
            ('"target": "', '"target": "x', "bad: trials[2999]: target 'x"),
            ('"version": 1', '"version": 2', "it has version 2"),
        ):
            (self.home / "bad").write_text(new.join(whole.rsplit(old, 1)))
            self.assertIn(message, self.run_program("db", "import", "bad", status=2)[1])
            self.assertFalse(self.database.exists())

    def test_an_export_may_be_larger_than_memory(self):
        trial = json.dumps(trial_like(self.result))
        head, tail = json.dumps(export(self.devices, [], ["here"])).split('"here"')
        piece = gzip.compress(f'{trial[:-1]}, "notes": "{"x" * (1 << 20)}"}},'.encode())
        ends = [gzip.compress(text.encode()) for text in (head, trial + tail)]
        (self.home / "large.gz").write_bytes(ends[0] + piece * 64 + ends[1])

        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))

        self.assertEqual(self.json("db", "import", "large.gz", preexec_fn=limit)["trials"], 1)
        (self.home / "line.gz").write_bytes(gzip.compress(b"x" * (1 << 20)) * 64)
        errors = self.run_program("workloads", "line.gz", status=2, preexec_fn=limit)[1]
        self.assertIn("line.gz: it does not fit in memory", errors)

    def test_a_damaged_database_names_the_place_and_is_not_merged(self):
        self.json("db", "import", self.write("sound.json", [self.sound], [trial_like(self.result)]))
        ((page, size),) = self.query(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'trials'"
        )
        data = bytearray(self.database.read_bytes())
        data[(page - 1) * size : page * size] = b"\xff" * size
        (self.home / "torn.db").write_bytes(data)
        errors = self.run_program("db", "merge", "torn.db", "--db", "new", status=1)[1]
        self.assertRegex(errors, f"torn.db is damaged in table 'trials'.*[Pp]age {page}")

        self.query("UPDATE winners SET config = '{'")
        for words in (("best", SMALL), ("db", "merge", self.database, "--db", "new")):
            self.assertRegex(
                self.run_program(*words, status=2)[1],
                f"results.db is damaged in table 'winners', column 'config', at .*'{SMALL}'",
            )
        self.assertFalse((self.home / "new").exists())
