"""PoCL against itself, as a second build that may misbehave."""

from support import PLAIN, SMALL, ProgramTest

QUICK = ("--only", "plain", "--evals", 2)
SLOW = {"FAULT": "slow", "FAULT_SECONDS": 0.003}


class ComparisonTest(ProgramTest):
    def compare(self, *words, problems=(SMALL,), status=0, **fault):
        self.misbehave(where=PLAIN)
        words = ("compare", *problems, *self.added("next", **fault), *QUICK, *words)
        return self.json(*words, status=status)["comparisons"][0]
