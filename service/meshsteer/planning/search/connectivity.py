"""Which nodes a draft's links join. It is worked out from the links alone, so rounding cannot hide a split."""

from meshsteer.jit import inner
from meshsteer.planning.search.draft import Draft
from meshsteer.planning.search.interference import ARC_0, TRIAL_TOP, Mesh
from meshsteer.radio.topology import root_of


@inner
def count_parts(draft: Draft, mesh: Mesh) -> int:
    """Of the draft's links, each of which must have a place in the trial. Leaves `draft.parent` for `root_of`."""
    parent, count = draft.parent, len(draft.parent)
    for node in range(len(parent)):
        parent[node] = node
    for place in range(mesh.counts[TRIAL_TOP]):
        link = mesh.wiring[ARC_0, place] // 2
        if draft.chosen[link]:
            a, b = root_of(parent, draft.ends[link, 0]), root_of(parent, draft.ends[link, 1])
            parent[max(a, b)] = min(a, b)
            count -= a != b
    return count
