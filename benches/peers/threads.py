"""Hold two threads against two separate one-thread processes, on the scenes of `frames`.

The processes share the caches and the memory bus as the threads do, so the gap is serial work and waiting.
"""

import json
import statistics
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from common import HERE, RASTRUM, run
from frames import rastrum_flags

ROUNDS = 15
LARGE = 1_000_000


def bench(flags: list[object], threads: int) -> dict[str, float]:
    return json.loads(run(RASTRUM, "bench", *flags, "--frames=15", f"--threads={threads}"))


def report(name: str, share: float) -> None:
    serial = max(1 / share - 1, 0)
    gains = "  ".join(f"{1 / (serial + (1 - serial) / cores):4.1f}x on {cores}" for cores in (16, 64))
    print(f"{name:24} {share:4.0%} of two processes, {serial:3.0%} serial  {gains}")


def main() -> None:
    for scene in json.loads((HERE / "scenes.json").read_text()):
        flags = rastrum_flags(scene, 1)
        shares = defaultdict(list)
        for _ in range(ROUNDS):
            with ThreadPoolExecutor(2) as pool:
                apart = list(pool.map(bench, [flags] * 2, [1] * 2))
            together = bench(flags, 2)
            # A shared machine's speed drifts, so each round is held against itself.
            for stage in ["frame", "load"] if together["triangles"] >= LARGE else ["frame"]:
                throughput = sum(1 / one[f"{stage}_ms"] for one in apart)
                shares[stage].append(1 / together[f"{stage}_ms"] / throughput)
        for stage, rounds in shares.items():
            report(f"{scene['name']} {stage}", statistics.median(rounds))


if __name__ == "__main__":
    main()
