"""The cheapest routes through the role graph, from words to mentions."""

import heapq

import numpy as np

from pipeline.compiled import compiled
from pipeline.features.roles import Links, RoleGraph

MAX_STEPS = 5
FAR = 1  # fills a route that is longer. No link has this step


def find_routes(graph: RoleGraph, token: np.ndarray, mention: np.ndarray) -> np.ndarray:
    """A row of `MAX_STEPS` steps for each token and mention, padded with 0."""
    mentions = graph.shard.mentions
    distinct, place = np.unique(token.astype(np.int64) << 32 | mention, return_inverse=True)
    goal = distinct & 0xFFFFFFFF
    bounds = np.searchsorted(graph.links.source, np.arange(len(graph.shard.tokens) + 1))
    return _routes(graph.links, bounds, distinct >> 32, mentions.first[goal], mentions.end[goal])[place]


@compiled()
def _routes(links: Links, bounds: np.ndarray, source: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    routes = np.full((len(source), MAX_STEPS), FAR, np.int32)
    # For each token: the source that last reached it, and at what cost, by which steps and with how many.
    reached_from, cost = np.full(len(bounds), -1), np.empty(len(bounds))
    steps, length = np.zeros((len(bounds), MAX_STEPS), np.int32), np.zeros(len(bounds), np.int32)
    for row, start in enumerate(source):
        waiting = [(0.0, start, -1)]
        if row and start == source[row - 1]:
            waiting.clear()  # the last row's search still holds
        while waiting:
            spent, token, link = heapq.heappop(waiting)
            if reached_from[token] == start:
                continue
            reached_from[token], cost[token] = start, spent
            if link < 0:
                steps[token], length[token] = 0, 0
            else:
                steps[token], length[token] = steps[links.source[link]], length[links.source[link]]
                if links.step[link]:
                    steps[token, length[token]] = links.step[link]
                    length[token] += 1
            for onward in range(bounds[token], bounds[token + 1]):
                has_room = length[token] + (links.step[onward] > 0) < MAX_STEPS
                if has_room and reached_from[links.target[onward]] != start:
                    heapq.heappush(waiting, (spent + links.cost[onward], np.int64(links.target[onward]), onward))
        cheapest = np.inf
        for token in range(first[row], end[row]):
            if reached_from[token] == start and cost[token] < cheapest:
                routes[row], cheapest = steps[token], cost[token]
    return routes
