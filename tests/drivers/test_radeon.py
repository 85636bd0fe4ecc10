"""On stand-ins for a Radeon's drivers: tests/driver/radeon_drivers_layer.cpp over PoCL."""

from support import BUILD, SMALL, ProgramTest
from support.comparing import QUICK


class Radeon(ProgramTest):
    def setUp(self):
        super().setUp()
        self.environment.update(
            OPENCL_LAYERS=f"{BUILD}/lib/libradeon_drivers_layer.so", RADEON="amd"
        )

    def test_amds_driver_pairs_with_its_layers(self):
        added = (
            *self.added("a", RADEON="clvk"),
            *self.added("b", RADEON="on12"),
            *self.added("c", RADEON_BUS=3),
        )
        native, clvk, on12, other_card = self.json("devices", *added)
        self.assertEqual((native["name"], native["board"]), ("gfx1100", "Radeon RX 7900 XTX"))
        self.assertEqual({clvk["hardware"], on12["hardware"]}, {native["hardware"]})
        self.assertNotEqual(other_card["hardware"], native["hardware"])
        self.assertEqual(self.json("best", SMALL, "--device", "7900")[0]["device"], "amd:0")

    def test_compare_takes_them_for_one_card_under_one_lock(self):
        added = *self.added("a", RADEON="clvk"), *self.added("b", RADEON="on12")
        result = self.json("compare", SMALL, *added, "--only", "plain", "--no-tune")
        self.assertEqual([pair["pairing"] for pair in result["comparisons"]], ["same", "guessed"])
        locks = {path.name for path in self.home.glob("*.lock") if "gate" not in path.name}
        self.assertEqual(locks, {"clsweep-cpu.lock", "clsweep-pci-any-83-00-0-0.lock"})

    def test_results_outlast_a_linux_update_and_their_old_target(self):
        self.environment.update(RADEON="radeonsi", RADEON_LINUX="6.1.0-9")
        tuned = self.tune(*QUICK)
        self.json("tune", "gemm m=1..4 n=8 k=8", *QUICK)
        # As an earlier release stored them.
        for table in ("trials", "winners", "ranges", "targets"):
            self.query(f"UPDATE {table} SET target = 'rusticl-old'")
        self.query("UPDATE targets SET description = json_set(description, '$.target', target)")
        self.query("UPDATE ranges SET record = json_set(record, '$.target', target)")
        self.environment["RADEON_LINUX"] = "6.12.6"

        def check_serving():
            best = self.best()
            self.assertEqual((best["match"], best["target"]), ("exact", tuned["target"]))
            self.assertEqual(best["time_us"], tuned["time_us"])
            self.assertIn("m=1..4", self.best("gemm m=3 n=8 k=8")["range"])
            self.assertIn(tuned["problem"], [result["problem"] for result in self.json("best")])

        check_serving()
        self.assertEqual(self.query("SELECT target FROM targets"), [("rusticl-old",)])
        old_trials = self.count("target = 'rusticl-old'")
        self.json("tune", "gemm m=64 n=32 k=32", *QUICK)
        check_serving()
        self.assertEqual(self.count("target = 'rusticl-old'"), old_trials)
        self.assertGreater(self.count("target <> 'rusticl-old'"), old_trials)
