"""Small graph searches. They run on every update, where networkx would cost more than the plan."""

from collections import defaultdict, deque
from collections.abc import Iterable

Key = tuple[str, str]


def key_of(a: str, b: str) -> Key:
    return (a, b) if a < b else (b, a)


def neighbours(links: Iterable[Key]) -> defaultdict[str, list[str]]:
    adjacent = defaultdict(list)
    for a, b in links:
        adjacent[a].append(b)
        adjacent[b].append(a)
    return adjacent


def hops_from(roots: Iterable[str], adjacent: defaultdict[str, list[str]]) -> dict[str, int]:
    """Hops to each node that the roots reach."""
    hops = dict.fromkeys(roots, 0)
    queue = list(hops)
    for node in queue:
        for peer in adjacent[node]:
            if peer not in hops:
                hops[peer] = hops[node] + 1
                queue.append(peer)
    return hops


def cheapest_paths(roots: Iterable[str], free: Iterable[Key], costly: Iterable[Key]) -> dict[str, tuple[int, str]]:
    """For each node reached: the fewest costly links on a path from a root, and the node before it on that path."""
    free_peers, costly_peers = neighbours(free), neighbours(costly)
    paths: dict[str, tuple[int, str]] = {}
    queue = deque((root, 0, root) for root in roots)
    while queue:
        node, cost, before = queue.popleft()
        if node not in paths:
            paths[node] = cost, before
            queue.extendleft([(peer, cost, node) for peer in free_peers[node] if peer not in paths])
            queue.extend([(peer, cost + 1, node) for peer in costly_peers[node] if peer not in paths])
    return paths


def on_paths(nodes: Iterable[str], paths: dict[str, tuple[int, str]]) -> set[str]:
    """Those of the nodes that `cheapest_paths` reached, and every node on the way to them."""
    passed: set[str] = set()
    for node in paths.keys() & nodes:
        while node not in passed:
            passed.add(node)
            node = paths[node][1]
    return passed


def part_sizes(links: Iterable[Key]) -> dict[str, int]:
    """For each linked node, how many nodes the links join it to."""
    adjacent = neighbours(links)
    sizes: dict[str, int] = {}
    for node in adjacent:
        if node not in sizes:
            part = hops_from([node], adjacent)
            sizes.update(dict.fromkeys(part, len(part)))
    return sizes
