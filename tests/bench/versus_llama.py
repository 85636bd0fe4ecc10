#!/usr/bin/env python3
"""llama-bench with the back end and without it, in turns.

versus_llama.py BACK_END COMMAND...

COMMAND is llama-bench with its options. GGML_CLSWEEP_REPORT=1 adds where the time went.
"""

import json
import os
import statistics
import subprocess
import sys

ROUNDS = 5


def tokens_a_second(command: list[str], **variables: str) -> dict[str, float]:
    environment = {name: value for name, value in os.environ.items() if name != "GGML_BACKEND_PATH"}
    ran = subprocess.run(
        [*command, "--repetitions", "1", "--output", "json"],
        env=environment | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    if ran.returncode != 0 or (variables and "loaded clsweep backend" not in ran.stderr):
        sys.exit(ran.stderr)
    for line in ran.stderr.splitlines():
        if line.startswith("ggml-clsweep"):
            print(line, file=sys.stderr)
    return {
        f"pp{test['n_prompt']}" if test["n_prompt"] else f"tg{test['n_gen']}": test["avg_ts"]
        for test in json.loads(ran.stdout)
    }


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    back_end, *command = sys.argv[1:]
    rounds = []
    for _ in range(ROUNDS):
        ours = tokens_a_second(command, GGML_BACKEND_PATH=os.path.abspath(back_end))
        rounds.append((ours, tokens_a_second(command)))
        print("with, without:", *rounds[-1], file=sys.stderr, flush=True)
    for test in rounds[0][0]:
        pairs = [(ours[test], alone[test]) for ours, alone in rounds]
        ratios = [ours / alone for ours, alone in pairs]
        with_it, without = map(statistics.median, zip(*pairs, strict=True))
        print(
            f"{test}: {with_it:.1f} tokens/s against {without:.1f}; "
            f"ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        )


if __name__ == "__main__":
    main()
