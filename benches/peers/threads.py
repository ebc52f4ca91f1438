"""Hold two threads against two separate one-thread processes, on the scenes of `frames`.

The processes share the caches and the memory bus as the threads do, so the gap is serial work and waiting.
"""

import json
import statistics
from concurrent.futures import ThreadPoolExecutor

from common import HERE, RASTRUM, run
from frames import rastrum_flags

ROUNDS = 9
LARGE = 1_000_000


def bench(flags: list[object], threads: int) -> dict[str, float]:
    return json.loads(run(RASTRUM, "bench", *flags, "--frames=15", f"--threads={threads}"))


def report(name: str, apart: float, together: float) -> None:
    serial = max(2 * together / apart - 1, 0)
    gains = "  ".join(f"{1 / (serial + (1 - serial) / cores):4.1f}x on {cores}" for cores in (16, 64))
    print(f"{name:24} {apart / 2 / together:4.0%} of two processes, {serial:3.0%} serial  {gains}")


def main() -> None:
    for scene in json.loads((HERE / "scenes.json").read_text()):
        flags = rastrum_flags(scene, 1)
        apart: list[dict] = []
        together: list[dict] = []
        for _ in range(ROUNDS):
            with ThreadPoolExecutor(2) as pool:
                apart += pool.map(bench, [flags] * 2, [1] * 2)
            together.append(bench(flags, 2))
        for stage in ["frame", "load"] if together[0]["triangles"] >= LARGE else ["frame"]:
            medians = (statistics.median(one[f"{stage}_ms"] for one in runs) for runs in (apart, together))
            report(f"{scene['name']} {stage}", *medians)


if __name__ == "__main__":
    main()
