"""Compiles clsweep's programs for GPUs that are not here. See docs/other-gpus.md."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compilers import programs, values
from compilers.amd import Amd
from compilers.clang import Clang
from compilers.compiler import HERE, Compiler
from compilers.dxil import OpenClOn12
from compilers.intel import Intel
from compilers.mesa import Adreno, Mali, Radeonsi
from compilers.planted import blind_spots
from compilers.programs import Plan, Program, plans_of
from compilers.verdict import Verdict, instruction_of, verdict_on

AMD = ["gfx1030", "gfx1100", "gfx1201", "gfx90a", "gfx942"]
INTEL = ["tgllp", "dg2", "mtl", "bmg", "pvc"]
BY_CLANG = ["sm_90", "sm_86", "sm_75", "cpu"]
COMPILERS: dict[str, Compiler] = {
    **{name: Clang(name) for name in BY_CLANG},
    **{name: Amd(name) for name in AMD},
    **{name: Intel(name) for name in INTEL},
    "openclon12": OpenClOn12("openclon12"),
    "radeonsi": Radeonsi("radeonsi"),
    "adreno": Adreno("adreno"),
    "mali": Mali("mali"),
}
WITH_MATRIX_UNITS = ["gfx1100", "gfx1201", "gfx90a", "gfx942", "dg2", "bmg", "pvc"]

SQUARES = ["gemm m=4096 n=4096 k=4096", "gemm m=4096 n=4096 k=4096 tb=1"]
HELD_TO_A_SHARE = [*AMD[:3], *INTEL]
LEAST_SHARE = 0.75

QUICK = [
    *SQUARES,
    "gemm m=1025 n=1025 k=1025",
    "conv n=64 c=3 h=224 w=224 k=64 r=7 s=7 stride=2 pad=3",
]
QUICK_MATRIX = ["gemm m=2048 n=2048 k=2048 type=f16"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/check-compilers", description=__doc__)
    add = parser.add_argument
    add("--quick", action="store_true", help="a few problems, and neither OpenCLOn12 nor Mesa")
    add("--values", action="store_true", help="only run OpenCLOn12's DXIL on the CPU")
    add("--device", action="append", choices=COMPILERS, help="may be repeated")
    add("--problem", action="append", help="or a workload, in place of the standard ones")
    add("--family", help="its defaults, in place of the library's picks")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="changes a parameter")
    add("--keep", type=Path, metavar="FOLDER", help="for the sources and their assembly")
    add("--verbose", action="store_true", help="a line for each program, as with --problem")
    add("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if options.family and options.family not in programs.families():
        parser.error(f"there is no family {options.family}")
    if not all(change.partition("=")[2].lstrip("-").isdigit() for change in options.set):
        parser.error("--set takes a name and a whole number, as in ITEM_N=4")
    options.is_narrowed = bool(options.problem or options.family or options.set)
    return options


class Check:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.pool = ThreadPoolExecutor(options.jobs)
        self.failures = 0
        self.covered: set[str] = set()  # families

    def fail(self, message: str) -> None:
        self.failures += 1
        print(f"FAILED {message}")

    def plans_for(self, device: str) -> Iterator[Plan]:
        options = self.options

        def plans(whose: str, problems: list[str]) -> list[Plan]:
            return plans_of(self.folder, device, whose, options.problem or problems, options.set)

        usual = QUICK if options.quick else SQUARES + programs.standard_problems()
        on_units = QUICK_MATRIX if options.quick else programs.matrix_problems()
        if options.family:
            yield from plans(options.family, usual + on_units)
            return
        if options.problem or device not in BY_CLANG:
            yield from plans("untuned", usual)
        if device in WITH_MATRIX_UNITS and not options.set:
            proved = plans("proved", on_units)
            if not proved and not options.problem:
                self.fail(f"{device}: no family uses its matrix units")
            yield from proved
        if not options.is_narrowed:
            yield from self.other_families_on(device)

    def other_families_on(self, device: str) -> Iterator[Plan]:
        """Conformance runs the portable families, so once is enough for them."""
        problems = programs.listed_in(HERE / "every_family.txt")
        for plan in plans_of(self.folder, device, "every", problems):
            is_portable = programs.families()[plan.family]
            is_new = plan.family not in self.covered
            if (is_new or not is_portable) if device in BY_CLANG else (is_new and not is_portable):
                self.covered.add(plan.family)
                yield plan

    def report(self, plan: Plan, program: Program, verdict: Verdict) -> None:
        where = f"{plan.device}: {program.kernel} of {plan.family}"
        origin = f"\n    {plan.problem}\n    {plan.config}\n    {program.source.name}"
        if verdict.faults:
            self.fail(f"{where} {' and '.join(verdict.faults)}{origin}, {verdict.resources}")
        elif self.options.verbose or self.options.problem:
            loop = f"multiply-adds {verdict.multiply_adds} of {verdict.instructions}"
            print(f"{where}: {loop}{origin}, {verdict.resources}")
        if self.options.keep and verdict.built:
            shutil.copy(program.source, self.options.keep)
            name = f"{program.source.stem}.{program.kernel}.{plan.device}.s"
            (self.options.keep / name).write_text(COMPILERS[plan.device].listing_of(program))

    def check_plan(self, plan: Plan, verdicts: list[Verdict]) -> None:
        instruction = instruction_of(plan.family)
        if instruction and not any(instruction in v.matrix_instructions for v in verdicts):
            self.fail(f"{plan.device}: {plan.family} lacks {instruction} for {plan.problem}")
        if plan.problem in SQUARES and COMPILERS[plan.device].dialect:
            main = max(verdicts, key=lambda verdict: verdict.multiply_adds)
            figure = f"{main.share:.1%} multiply-adds ({main.multiply_adds} of {main.instructions})"
            line = f"{plan.device}: {figure} in {plan.family} for {plan.problem}"
            if plan.device in HELD_TO_A_SHARE and main.share < LEAST_SHARE:
                self.fail(f"{line}, which is under {LEAST_SHARE:.0%}")
            else:
                print(line)

    def check_device(self, device: str) -> None:
        compiler = COMPILERS[device]
        compiler.install()
        plans = list(self.plans_for(device))
        first_users = {program: plan for plan in reversed(plans) for program in plan.programs}
        unseen = self.pool.map(list, [] if self.options.is_narrowed else [blind_spots(compiler)])
        judged = self.pool.map(lambda program: verdict_on(program, compiler), first_users)
        for blind_spot in next(unseen, []):
            self.fail(f"{device}: {blind_spot}")
        verdicts = {}
        for (program, plan), verdict in zip(first_users.items(), judged, strict=True):
            verdicts[program] = verdict
            self.report(plan, program, verdict)
        for plan in plans:
            self.check_plan(plan, [verdicts[program] for program in plan.programs])
        if not plans:
            self.fail(f"{device}: nothing takes those problems")
        faulty = sum(bool(verdict.faults) for verdict in verdicts.values())
        print(f"{device}: {len(verdicts)} programs, {faulty} faulty, by {compiler.version()}")

    def check_values(self) -> None:
        subprocess.run([programs.ROOT / "scripts/build", "run-dxil"], check=True, stdout=sys.stderr)
        runner = values.Runner(COMPILERS[values.DEVICE], self.folder)
        plans = values.plans_to_run(self.folder, self.options.problem)
        for blind_spot in runner.blind_spots():
            self.fail(f"{values.DEVICE}: {blind_spot}")
        for family in [] if self.options.problem else values.families_left_out(self.folder, plans):
            self.fail(f"{values.DEVICE}: {family} takes no problem of values.py")
        faults = list(self.pool.map(runner.fault_of, plans))
        for plan, fault in zip(plans, faults, strict=True):
            if fault:
                self.fail(f"{plan.device}: {plan.family} {plan.config}, {plan.problem}: {fault}")
        right, count = faults.count(None), len({plan.family for plan in plans})
        print(f"{values.DEVICE}: {right} of {len(plans)} plans of {count} families are right")

    def run(self) -> None:
        options = self.options
        devices = options.device or ([*BY_CLANG, *AMD, *INTEL] if options.quick else COMPILERS)
        if options.values:
            COMPILERS[values.DEVICE].install()
            self.check_values()
            return
        for device in devices:
            if options.device or device not in BY_CLANG or not options.is_narrowed:
                self.check_device(device)
        if values.DEVICE in devices and not options.is_narrowed:
            self.check_values()
        if not options.device and not options.is_narrowed:
            for family in programs.families().keys() - self.covered:
                self.fail(f"{family} takes no problem of every_family.txt on any device")


def main() -> int:
    options = parse_arguments()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        check = Check(options, Path(folder))
        try:
            check.run()
        finally:
            check.pool.shutdown(cancel_futures=True)
    print(f"{check.failures} failures" if check.failures else "All is well")
    return int(check.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
