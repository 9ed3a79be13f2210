"""Runs every benchmark, or the named ones, each in a process of its own.

python -m tests.benchmarks [NAME...]
"""

import os
import subprocess
import sys

NAMES = (
    *("episodes", "first_answer", "mining", "chance", "summary", "links", "prediction"),
    *("comparison", "features", "reading", "raw_logs", "saving", "startup"),
    *("window", "timeline", "results", "largest", "monkey"),
)
WITH_PUBLIC_DATA = ("peers", "rule_methods")

if __name__ == "__main__":
    every = NAMES + WITH_PUBLIC_DATA * ("EPISODE_STUDIO_DATA" in os.environ)
    failed = []
    for name in sys.argv[1:] or every:
        print(f"\n## {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
