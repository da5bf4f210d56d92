"""reindex_graph, and the samplers of neighbours: plain, weighted and over several hops."""

import numpy as np

from optest import Input, OpSweep, Sample

# The edges into node n come from ROW[STARTS[n]:STARTS[n + 1]]. Node 3 has none.
# These are float64, so that they take the item's dtype.
ROW = np.float64([3, 1, 5, 4, 0, 2, 4, 1, 5, 0, 2, 3])
STARTS = np.float64([0, 4, 6, 7, 7, 10, 12])
EDGE_IDS = 100.0 + np.arange(12)[::-1]
NODES = (-1, 6)
ONLY_ON_REQUEST = "only `return_eids` asks for it"


def numbered(nodes):
    """The distinct nodes in the order of their first appearance, and the number of each node."""
    distinct = list(dict.fromkeys(nodes))
    return np.array(distinct, nodes.dtype), np.array([*map(distinct.index, nodes)], nodes.dtype)


def edges_into(node, starts):
    return np.arange(starts[node], starts[node + 1])


def first_edges(nodes, starts, size):
    """One of the right samples: the edges, and how many each node has."""
    kept = [edges_into(node, starts)[: size if size >= 0 else None] for node in nodes]
    return np.concatenate([np.zeros(0, int), *kept]), np.int32([*map(len, kept)])


def edges_from(neighbors, node, row, starts):
    """Each neighbour must be one of the node's, and come once."""
    edges = {row[edge]: edge for edge in edges_into(node, starts)}
    assert len(edges.keys() & set(neighbors)) == len(neighbors), f"wrong neighbours of {node}"
    return [edges[each] for each in neighbors]


def sampled_edges(outputs, expected, row, starts, nodes, ids):
    """Judge the neighbours, their counts and the ids of their edges."""
    neighbors, counts, *with_ids = expected
    assert np.array_equal(outputs[counts], expected[counts]), "the counts differ"
    groups = zip(np.split(outputs[neighbors], np.cumsum(outputs[counts])), nodes, strict=False)
    edges = [edge for group, node in groups for edge in edges_from(group, node, row, starts)]
    for name in with_ids:
        assert np.array_equal(outputs[name], ids[edges]), "an id is of another edge"
    return edges


class TestReindexGraph(OpSweep):
    op_type = "graph_reindex"
    takes = {"X": "3", "Neighbors": "7"}
    domain = (-1, 10)
    samples = [
        {"X": np.float64([8, 0, 3]), "Neighbors": (7,), "Count": np.int32([2, 0, 5])},
        Sample(
            {"X": np.float64([4, 1]), "Neighbors": (6,), "Count": np.int32([2, 1, 0, 3])},
            name="two-kinds-of-edge",
        ),
    ]

    def reference(x, neighbors, count):
        nodes, numbers = numbered(np.append(x, neighbors))
        return numbers[len(x) :], np.resize(numbers[: len(x)], len(count)).repeat(count), nodes


def from_nodes(nodes, **attrs):
    ids = EDGE_IDS if attrs["return_eids"] else None
    return {"Row": ROW, "Col_Ptr": STARTS, "X": np.float64(nodes), "Eids": ids, **attrs}


class TestSampleNeighbors(OpSweep):
    op_type = "graph_sample_neighbors"
    takes = {"X": "k", "Eids": Input("12"), "sample_size": [1, 2, 5]}
    domain = NODES
    not_compared = {"Out_Eids": ONLY_ON_REQUEST}
    samples = [
        Sample(
            from_nodes([4, 0, 3, 2, 0], sample_size=size, return_eids=ids, flag_perm_buffer=False),
            name=name,
        )
        for name, size, ids in [("two", 2, True), ("without-ids", 3, False), ("all", -1, True)]
    ]

    def reference(row, starts, nodes, ids, sample_size, return_eids, flag_perm_buffer):
        if return_eids and ids is None:
            raise ValueError("it needs the ids that it is to return")
        edges, counts = first_edges(nodes, starts, sample_size)
        return row[edges], counts, ids[edges] if return_eids else None

    def judge_outputs(outputs, expected, row, starts, nodes, ids, **_):
        sampled_edges(outputs, expected, row, starts, nodes, ids)


class TestWeightedSampleNeighbors(OpSweep):
    op_type = "weighted_sample_neighbors"
    takes = {"input_nodes": "k", "eids": Input("12"), "sample_size": [1, 2, 5]}
    domain = NODES
    no_gradient = ["edge_weight"]
    not_compared = {"out_eids": ONLY_ON_REQUEST}
    weights = np.float32([1e-20, 1, 2, 3, 1, 1, 1, 0.5, 1e-20, 4, 2, 1])
    graph = {"row": ROW, "colptr": STARTS, "edge_weight": weights}
    graph |= {"input_nodes": np.float64([4, 0, 3, 2, 0])}
    samples = [
        {**graph, "eids": EDGE_IDS, "sample_size": 2, "return_eids": True},
        Sample({**graph, "eids": EDGE_IDS, "sample_size": -1, "return_eids": True}, name="all"),
        {**graph, "eids": None, "sample_size": 1, "return_eids": False},
    ]

    def reference(row, starts, weights, nodes, ids, sample_size, return_eids):
        if return_eids and ids is None:
            raise ValueError("there are no ids to return")
        edges, counts = first_edges(nodes, starts, sample_size)
        return row[edges], counts, ids[edges] if return_eids else None

    def judge_outputs(outputs, expected, row, starts, weights, nodes, ids, sample_size, **_):
        edges = sampled_edges(outputs, expected, row, starts, nodes, ids)
        if sample_size in (1, 2):  # every node then has enough edges of ordinary weight
            assert (weights[edges] > 1e-10).all(), "an edge of next to no weight was chosen"


class TestKhopSampler(OpSweep):
    op_type = "graph_khop_sampler"
    takes = {"X": "k", "Eids": Input("12"), "k": range(1, 6)}
    domain = NODES
    not_compared = {"Out_Eids": ONLY_ON_REQUEST}
    any_shape = ["Out_Src", "Out_Dst", "Sample_Index", "Out_Eids"]  # the first hop decides the next
    # Distinct nodes that have an edge to sample.
    prepare = {"X": lambda nodes: np.roll([0, 1, 2, 4, 5], nodes[0])[: len(nodes)]}
    samples = [
        from_nodes([4, 0], sample_sizes=[2], return_eids=True),
        from_nodes([2, 1], sample_sizes=[4, 2], return_eids=True),
        Sample(from_nodes([0], sample_sizes=[4, 4], return_eids=True), name="frontier-grows"),
        Sample(
            from_nodes([2, 1, 4], sample_sizes=[4, 4], return_eids=True), name="frontier-shrinks"
        ),
        Sample(from_nodes([5], sample_sizes=[3], return_eids=False), name="without-ids"),
        Sample(from_nodes([4, 4, 0], sample_sizes=[2], return_eids=True), name="repeated-node"),
    ]

    def reference(row, starts, x, ids, sample_sizes, return_eids):
        if return_eids and ids is None:
            raise ValueError("there are no ids to return")
        edges, targets, frontier = [], [], numbered(x)[0]
        for size in sample_sizes:
            found, counts = first_edges(frontier, starts, size)
            edges, targets = [*edges, *found], [*targets, *frontier.repeat(counts)]
            frontier = np.setdiff1d(row[found], frontier)
        nodes, numbers = numbered(np.concatenate([x, row[edges], targets]))
        of_x, sources, targets = np.split(numbers, [len(x), len(x) + len(edges)])
        return sources[:, None], targets[:, None], nodes, of_x, ids[edges] if return_eids else None

    def judge_outputs(outputs, expected, row, starts, x, ids, sample_sizes, return_eids):
        nodes = outputs["Sample_Index"]
        sources, targets = (nodes[outputs[name].ravel()] for name in ("Out_Src", "Out_Dst"))
        assert np.array_equal(np.sort(nodes), np.union1d(x, sources)), "the nodes differ"
        assert np.array_equal(nodes[outputs["Reindex_X"]], x), "x is numbered wrongly"
        frontier, count = np.unique(x), 0
        for size in sample_sizes:
            for node, due in zip(frontier, first_edges(frontier, starts, size)[1], strict=True):
                edges = edges_from(sources[targets == node], node, row, starts)
                assert len(edges) == due, f"{node} has {len(edges)} neighbours"
                if return_eids:
                    found = outputs["Out_Eids"][targets == node]
                    assert np.array_equal(found, ids[edges]), "an id is of another edge"
                count += due
            frontier = np.setdiff1d(sources[np.isin(targets, frontier)], frontier)
        assert count == len(sources), "an edge leads to a node that was not reached"
