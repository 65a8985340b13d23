"""Times the Python package beside the command line, and Parquet beside CSV.

Usage: python speed.py PATH_OF_A_RELEASE_BUILD_OF_BELFROG
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy
import pandas
import polars

import belfrog

ROWS = 1_000_000
RUNS = 9
REACH = "Edge(?x,?y) => Reach(?x,?y).  {Reach(?x,?y), Edge(?y,?z)} &=> Reach(?x,?z)."


def medians(*jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, so that a noisy moment falls on all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(RUNS):
        for job, own in zip(jobs, times, strict=True):
            started = time.perf_counter()
            result = job()
            own.append(time.perf_counter() - started)
            del result
    return [statistics.median(own) for own in times]


def run(program: str, folder: Path, *statements: str) -> None:
    flags = [word for statement in statements for word in ("-e", statement)]
    subprocess.run([program, "run", *flags], cwd=folder, check=True, capture_output=True)


def closure_in_python(edges: object, convert: Callable[[belfrog.Answers], object]) -> object:
    kb = belfrog.KnowledgeBase()
    kb.add_facts("Edge", edges)
    kb.tell(REACH)
    return kb, convert(kb.ask("Reach(?x,?y)"))


def closure(program: str, folder: Path, random: numpy.random.Generator) -> None:
    """Paths of four edges, in a random order, have 2.5 answers for each row."""
    nodes = random.permutation(ROWS // 4 * 5).reshape(-1, 5)
    numbers = pandas.DataFrame({"x": nodes[:, :-1].ravel(), "y": nodes[:, 1:].ravel()}).sample(frac=1, random_state=0)
    for kind, edges in [("numbers", numbers), ("names", "n" + numbers.astype(str))]:
        edges.to_csv(folder / "edges.csv", index=False)
        command, by_pandas, by_polars = medians(
            partial(run, program, folder, 'load-facts Edge(x, y) "edges.csv"', REACH, 'ask Reach(?x,?y) into "o.csv"'),
            partial(closure_in_python, edges, belfrog.Answers.to_pandas),
            partial(closure_in_python, polars.from_pandas(edges), belfrog.Answers.to_polars),
        )
        print(f"closure of {kind}: command line {command:.3f} s, pandas {by_pandas:.3f} s, Polars {by_polars:.3f} s")


def small_questions() -> None:
    count = 20_000
    kb = belfrog.KnowledgeBase()
    kb.add_facts("Edge", [(n, n + 1) for n in range(count)])
    texts = [f"Edge({n},{n + 1})" for n in range(count)]
    times = medians(
        lambda: sum(len(kb.ask(text)) for text in texts),
        lambda: sum(len(kb.ask("Edge(?x,?y)", x=n, y=n + 1)) for n in range(count)),
        lambda: sum(len(kb.ask("Edge(?x,?y)", x=n, y=n)) for n in range(count)),
    )
    print(
        "a ground question: {:.1f} µs, with values {:.1f} µs, unknown {:.1f} µs".format(
            *(1e6 * t / count for t in times)
        )
    )


def parquet(program: str, folder: Path, random: numpy.random.Generator) -> None:
    def below(bound: int) -> polars.Series:
        return polars.Series(random.integers(0, bound, ROWS))

    def kinds() -> polars.Series:
        return polars.Series(random.choice(["north", "south", "east", "west"], ROWS))

    numbered = polars.Series(range(ROWS))
    tables = {
        "numbers": [below(ROWS), below(ROWS)],
        "names": ["user" + below(ROWS // 2).cast(polars.String) for _ in range(2)],
        "orders": [numbered, kinds(), below(ROWS) / 100, (below(2000) + 18_000).cast(polars.Date)],
        "categories": [numbered, *(kinds() for _ in range(8))],
    }
    for name, columns in tables.items():
        frame = polars.DataFrame(dict(zip("abcdefghi", columns, strict=False)))
        frame.write_csv(folder / "t.csv")
        frame.write_parquet(folder / "polars.parquet")
        frame.to_pandas().to_parquet(folder / "pandas.parquet")
        for load in (f"load-facts P({', '.join(frame.columns)})", "load-data t"):
            files = ("t.csv", "pandas.parquet", "polars.parquet")
            times = medians(*(partial(run, program, folder, f'{load} "{file}"') for file in files))
            print("{}, {}: CSV {:.3f} s, by pandas {:.3f} s, by Polars {:.3f} s".format(name, load.split()[0], *times))


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    random = numpy.random.default_rng(0)
    small_questions()
    with tempfile.TemporaryDirectory() as folder:
        closure(program, Path(folder), random)
        parquet(program, Path(folder), random)


if __name__ == "__main__":
    main()
