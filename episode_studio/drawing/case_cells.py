"""Turns the events of many cases into a picture with a row of cells for each."""

from typing import NamedTuple

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bytes, Ints, Longs


class Layer(NamedTuple):
    """Events to draw. Case c has those from `starts[c]` to `starts[c + 1]`, in order of place."""

    starts: Longs
    places: Longs
    colours: Bytes  # numbers in the picture's palette
    ends: Longs  # empty, or the place to which each event lasts
    longest: Ints  # with `ends`: the event of its case, up to this one, that ends last


class Style(NamedTuple):
    width: int  # the cells that an event takes, unless another follows sooner
    between: int  # the colour between a case's events; 0 leaves those cells as they are
    lasting: int  # added to an event's colour for as long as it lasts


@kernel
def fill_cells(
    cells: Bytes, cases: Longs, shifts: Longs, edges: Longs, layer: Layer, style: Style
) -> None:
    """Row r shows `cases[r]`. Its column c takes the colour of the first event whose place, less
    `shifts[r]`, is above `edges[c]` and at most `edges[c + 1]`.

    Events that share a cell are skipped by search, so the time hardly grows with their number.
    """
    places, colours, ends = layer.places, layer.colours, layer.ends
    for row in range(len(cases)):
        start, stop, shift = layer.starts[cases[row]], layer.starts[cases[row] + 1], shifts[row]
        event = _first_above(places, start, stop, shift, edges[0])
        latest, wide_until = 0, 0
        for column in range(cells.shape[1]):
            if event < stop and places[event] - shift <= edges[column + 1]:
                latest, wide_until = event, column + style.width
                event = _first_above(places, event + 1, stop, shift, edges[column + 1])
            if column < wide_until:
                cells[row, column] = colours[latest]
            elif event > start:
                reached = edges[column + 1]
                if len(ends) and ends[event - 1] - shift > reached:
                    cells[row, column] = colours[event - 1] + style.lasting
                elif len(ends) and ends[layer.longest[event - 1]] - shift > reached:
                    cells[row, column] = colours[layer.longest[event - 1]] + style.lasting
                elif event == stop:
                    break
                elif style.between:
                    cells[row, column] = style.between


@inner_kernel
def _first_above(places: Longs, low: int, stop: int, shift: int, edge: int) -> int:
    """By doubling steps and then halving, which is quick when the answer is near `low`."""
    high, step = low, 1
    while high < stop and places[high] - shift <= edge:
        low, high, step = high + 1, high + step, 2 * step
    high = min(high, stop)
    while low < high:
        middle = (low + high) // 2
        if places[middle] - shift <= edge:
            low = middle + 1
        else:
            high = middle
    return low
