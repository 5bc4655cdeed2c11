import argparse
import importlib
import itertools
import json
import os
import secrets
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from fuzz.oracle import BOARDS, Limits, judge, sanitized

CAMPAIGNS = ("boot", "gdb", "files", "images", "code", "registers")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tests/fuzz/run", description="Runs one fuzzing campaign.")
    parser.add_argument("campaign", choices=CAMPAIGNS)
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--minutes", type=float, help="run for this long")
    length.add_argument("--cases", type=int, default=1, help="run this many cases (default: 1)")
    parser.add_argument("--seed", type=int, help="of the first case; the others count up from it")
    parser.add_argument("--board", choices=BOARDS, help="where a case chooses one, use this")
    parser.add_argument("--quick", action="store_true", help="use short cases, and build no system")
    parser.add_argument(
        "--unconfined", action="store_true", help="let a sanitizer open files to print its stack"
    )
    return parser.parse_args()


def main() -> int:
    options = arguments()
    os.environ.pop("LD_PRELOAD", None)  # the compilers need no sanitizer
    del os.RTLD_DEEPBIND  # or Capstone loads its library in a way that AddressSanitizer refuses
    first = secrets.randbelow(10**9) if options.seed is None else options.seed
    seeds = itertools.count(first) if options.minutes else range(first, first + options.cases)
    cases, findings, reached = 0, 0, Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TWOWORLDS_CACHE"] = folder
        module = importlib.import_module(f"fuzz.campaigns.{options.campaign}")
        campaign, begun = module.Campaign(Path(folder)), time.monotonic()
        for seed in seeds:
            verdict = judge(
                campaign,
                seed,
                Limits(),
                quick=options.quick,
                confined=not options.unconfined,
                boards=[options.board] if options.board else BOARDS,
            )
            cases, reached = cases + 1, reached + verdict.reached
            if verdict.finding:
                findings += 1
                again = f"{options.campaign} --seed {seed}{' --quick' * options.quick}"
                again += f" --board {options.board}" if options.board else ""
                print(f"tests/fuzz/run {again}: {verdict.finding}", file=sys.stderr, flush=True)
            if options.minutes and time.monotonic() - begun > 60 * options.minutes:
                break
    summary = {
        "sanitized": sanitized(),
        "first seed": first,
        "cases": cases,
        "findings": findings,
        "wall minutes": round((time.monotonic() - begun) / 60, 2),
        "CPU minutes": round(sum(os.times()[:4]) / 60, 2),
        "reached": dict(sorted(reached.items())),
    }
    print(json.dumps(summary, indent=2))
    return int(findings > 0)


if __name__ == "__main__":
    sys.exit(main())
