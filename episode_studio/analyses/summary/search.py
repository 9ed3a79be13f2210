"""The search for motifs: the strongest pair of labels grows, takes its events, and so on."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from episode_studio.analyses.summary.growing import Fitted, Grower
from episode_studio.analyses.summary.matching import Claims
from episode_studio.analyses.summary.partners import MOST_ANCHORS, Partner, PartnerFinder
from episode_studio.analyses.summary.stream import Stream
from episode_studio.analyses.summary.template import ABSENT, clear_orders, thinned
from episode_studio.events.arrays import Ints
from episode_studio.events.threads import in_threads
from episode_studio.job import Job

_BATCHES = 16
_MOST_REVISIONS = 5
_MOST_FAILURES = 3  # of the pairs that one label begins
_LEAST_EFFORT = 20_000_000  # neighbours to look at in all, however short the log

StepsOf = Callable[[Fitted], dict[int, int]]  # the step in which each label would be shown


@dataclass(frozen=True, eq=False)
class _Held:
    fitted: Fitted
    holders: Ints  # by occurrence
    left: int  # the events of its labels that were free once it had taken its own


def find_motifs(stream: Stream, steps_of: StepsOf, job: Job) -> list[Fitted]:
    """Motifs of two or more labels, whose occurrences share no event."""
    search = _Search(stream, steps_of, job)
    search.discover()
    for done in range(_MOST_REVISIONS):
        before = search.saving
        search.fold()
        search.split()
        search.revise(job.part("Refining motifs", done, _MOST_REVISIONS))
        if math.isclose(search.saving, before, rel_tol=0.002 if done else 1e-9):
            break
    search.fold()
    return search.finish()


class _Search:
    def __init__(self, stream: Stream, steps_of: StepsOf, job: Job) -> None:
        self._stream, self._steps_of, self._job = stream, steps_of, job
        self._claims = Claims.none(len(stream.rank))
        self._holder_count = 1
        self._held: list[_Held] = []
        self._labels = stream.usable_labels.tolist()
        self._partners: dict[int, tuple[int, list[Partner]]] = {}  # and of how many free events
        self._finder = PartnerFinder(stream)
        self._tried: dict[int, list[int]] = defaultdict(list)

    @property
    def _grower(self) -> Grower:
        return Grower(self._stream, self._claims, self._finder, self._job)

    @property
    def saving(self) -> float:
        return float(self._claims.worths.sum()) - sum(held.fitted.cost for held in self._held)

    def discover(self) -> None:
        def strengths_of(labels: list[int]) -> list[float]:
            finder = PartnerFinder(self._stream)
            return [self._seed(label, finder)[0] for label in labels]

        queue: list[tuple[float, int]] = []
        batches = [self._labels[start::_BATCHES] for start in range(_BATCHES)]
        seeds = in_threads(strengths_of, batches)
        for done, (batch, strengths) in enumerate(zip(batches, seeds, strict=True)):
            self._job.report("Looking for pairs of labels", done / len(batches))
            queue += [(-each, label) for label, each in zip(batch, strengths, strict=True) if each]
        heapq.heapify(queue)
        failures: dict[int, int] = defaultdict(int)
        waiting = len(queue)
        while queue:
            self._job.report("Growing motifs", 1 - len(queue) / waiting)
            _, label = heapq.heappop(queue)
            strength, anchors, partner = self._seed(label, self._finder)
            if partner is None:
                continue
            # Motifs found since may have taken most of its events; then others go first.
            if not queue or strength >= -queue[0][0] / 2:
                self._tried[label].append(partner.label)
                fitted = self._grower.from_pair(label, anchors, partner)
                failures[label] += fitted is None
                self._hold(fitted)
            if failures[label] < _MOST_FAILURES:
                heapq.heappush(queue, (-strength, label))

    def _seed(self, label: int, finder: PartnerFinder) -> tuple[float, Ints, Partner | None]:
        """The free events of a label, their strongest partner, and its evidence over them all."""
        self._job.check()
        places = self._stream.places_of(label)
        anchors = places[self._claims.are_free(places) & ~self._stream.lanes.is_repeat[places]]
        sample = thinned(anchors, MOST_ANCHORS)
        choices = len(self._labels)
        searched, found = self._partners.get(label, (0, []))
        if abs(searched - len(anchors)) > searched / 100:
            found = finder.around(sample, _LEAST_EFFORT // choices, math.log(choices) + 4)
            self._partners[label] = len(anchors), found
        found = [each for each in found if each.label not in self._tried.get(label, ())]
        if not found:
            return 0, anchors, None
        return found[0].evidence * len(anchors) / len(sample), anchors, found[0]

    def revise(self, progress: Job) -> None:
        """Grow each motif again, now that the others have taken what fits them better."""
        earlier, self._held = self._held, []
        for done, held in enumerate(earlier):
            progress.report("", done / len(earlier))
            labels, places = held.fitted.template.labels, held.fitted.matches.places
            is_as_left = self._free_events(held.fitted) <= held.left + 0.02 * places.size
            if self._is_whole(held) and is_as_left and not self._grower.can_grow(labels, places):
                self._held.append(held)
            else:
                places = self._grower.with_gaps_filled(labels, self._release(held))
                self._hold(self._grower.grow(labels, places))

    def split(self) -> None:
        """Make two motifs of one whose labels come in two distinct orders."""
        for held in list(self._held):
            if parts := self._grower.two_orders(held.fitted):
                self._release(held)
                self._held.remove(held)
                for places in parts:
                    self._hold(self._settled(held, places))

    def fold(self) -> None:
        """Make one motif of a motif and another that reads the same or is only a shorter form."""
        longer: dict[int, list[_Held]] = defaultdict(list)  # by label, the shortest last
        for held in sorted(self._held, key=lambda held: -len(held.fitted.template.labels)):
            self._job.check()
            hosts = reversed(longer[held.fitted.template.labels[0]])
            host = next((h for h in hosts if self._repeats(held.fitted, h.fitted)), None)
            if host is not None:
                for label in host.fitted.template.labels:
                    longer[label].remove(host)
            kept = held if host is None else self._join(host, held)
            for label in kept.fitted.template.labels:
                longer[label].append(kept)

    def _repeats(self, part: Fitted, whole: Fitted) -> bool:
        are_same_labels = {*part.template.labels.tolist()} == {*whole.template.labels.tolist()}
        return _is_shorter_form(part, whole) or (
            are_same_labels and self._steps_of(part) == self._steps_of(whole)
        )

    def _join(self, host: _Held, part: _Held) -> _Held:
        labels, own = host.fitted.template.labels, part.fitted.template.labels
        places = self._release(part)
        widened = np.full((len(places), len(labels)), ABSENT, np.int32)
        widened[:, [labels.tolist().index(label) for label in own]] = places
        places = np.vstack([self._release(host), widened])
        self._held = [held for held in self._held if held not in (host, part)]
        self._hold(self._settled(host, places) or host.fitted)
        return self._held[-1]

    def finish(self) -> list[Fitted]:
        """Match once more, with no taking from others, so that every occurrence stands."""
        earlier, self._held = self._held, []
        worths = self._claims.worths
        worths[worths > 0] = np.inf
        for done, held in enumerate(earlier):
            self._job.report("Listing the occurrences", done / len(earlier))
            if self._is_whole(held):
                self._held.append(held)
            else:
                self._hold(self._settled(held, self._release(held)), for_good=True)
        return [held.fitted for held in self._held]

    def _settled(self, held: _Held, places: Ints) -> Fitted | None:
        """A motif of the same labels, fitted to these occurrences."""
        return self._grower.settle(held.fitted.template.labels, places, len(places), passes=1)

    def _free_events(self, fitted: Fitted) -> int:
        lanes = map(self._stream.places_of, fitted.template.labels)
        return sum(int(np.count_nonzero(self._claims.are_free(places))) for places in lanes)

    def _is_whole(self, held: _Held) -> bool:
        return bool(self._claims.worths[held.holders].all())

    def _release(self, held: _Held) -> Ints:
        """Free a motif's events, and give the occurrences that it still had."""
        whole = self._claims.worths[held.holders] > 0
        self._claims.worths[held.holders] = 0
        return held.fitted.matches.places[whole]

    def _hold(self, fitted: Fitted | None, *, for_good: bool = False) -> None:
        if fitted is None:
            return
        places, first = fitted.matches.places, self._holder_count
        self._holder_count += len(places)
        if self._holder_count > len(self._claims.worths):
            more = np.r_[self._claims.worths, np.zeros(self._holder_count)]
            self._claims = self._claims._replace(worths=more)
        holders = np.arange(first, self._holder_count, dtype=np.int32)
        rows, slots = np.nonzero(places != ABSENT)
        taken = places[rows, slots]
        self._claims.worths[self._claims.holders[taken]] = 0
        self._claims.holders[taken] = holders[rows]
        self._claims.worths[holders] = np.inf if for_good else fitted.matches.scores
        self._held.append(_Held(fitted, holders, self._free_events(fitted)))


def _is_shorter_form(part: Fitted, whole: Fitted) -> bool:
    """Whether it has only the other's labels, in no other order, and is too like it or too rare
    beside it to be a finding of its own."""
    slots = {label: slot for slot, label in enumerate(whole.template.labels.tolist())}
    shared = [slots.get(label, ABSENT) for label in part.template.labels.tolist()]
    if ABSENT in shared:
        return False
    agreement = clear_orders(whole.template)[np.ix_(shared, shared)] * clear_orders(part.template)
    most = math.inf if len(shared) == len(slots) else 3 if 2 * len(shared) > len(slots) else 0.2
    return bool((agreement >= 0).all()) and len(part.matches.places) < most * len(
        whole.matches.places
    )
