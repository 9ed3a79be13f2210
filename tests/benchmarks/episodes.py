"""Serial episodes with cohesion, against the paper's plan, and at ten times the events."""

from episode_studio.mining.mine import mine
from episode_studio.model.settings import Search
from tests.benchmarks.clock import best_of, peak_megabytes, reset_peak_memory
from tests.planted import streams
from tests.reference import papers_plan


def main():
    papers_plan.mine(streams.usual(10_000), 3000, 10, 3)
    log = streams.usual(1_000_000)
    ours, result = best_of(10, lambda: mine(log, Search(k="3000", min_fr=1000, max_size=6)))
    theirs, expected = best_of(1, lambda: papers_plan.mine(log, 3000, 1000, 6))
    assert papers_plan.in_its_form(result) == expected
    print(f"1M events, {len(result):,} episodes, the same from both")
    print(f"  the paper's plan {theirs:.2f} s, Episode Studio {ours:.3f} s: {theirs / ours:.0f}x")

    log = streams.usual(10_000_000)
    for min_fr in (10_000, 1_000):
        reset_peak_memory()
        search = Search(k="3000", min_fr=min_fr, max_size=6)
        seconds, result = best_of(2, lambda search=search: mine(log, search))
        print(
            f"10M events, min_fr {min_fr:,}, {len(result):,} episodes: {seconds:.2f} s "
            f"({seconds / ours:.1f} times as long), process peak {peak_megabytes():,.0f} MB"
        )


if __name__ == "__main__":
    main()
