"""tdm_child and tdm_sampler, which walk the tree of a tree-based recommender."""

import numpy as np
import paddle

from optest import Input, OpSweep, Sample

# A row for each node: its item, layer and parent, and two children. 0 stands for none.
TREE = np.array(
    [
        [0, 0, 0, 0, 0],
        [0, 0, 0, 2, 3],
        [0, 1, 1, 4, 5],
        [0, 1, 1, 6, 0],
        [7, 2, 2, 0, 0],
        [8, 2, 2, 0, 0],
        [9, 2, 3, 0, 0],
    ]
)
# The way down to each item, and the nodes layer by layer. The last item ends a layer early.
WAYS = np.array([[1, 4], [1, 5], [2, 6], [2, 7], [3, 0]])
LAYERS = np.arange(1, 8)[:, None]


class TestTdmChild(OpSweep):
    op_type = "tdm_child"
    takes = {
        "X": Input("rows columns", below="nodes"),
        "TreeInfo": "nodes 5",
        "nodes": [len(TREE)],
        "dtype": ["int32", "int64"],
    }
    samples = [
        {"X": (3, 4), "TreeInfo": TREE, "child_nums": 2, "dtype": "int64"},
        {"X": np.int32(range(7))[:, None], "TreeInfo": np.int32(TREE), "child_nums": 2},
        Sample(
            {"X": np.int32([[6]]), "TreeInfo": np.int32(TREE), "child_nums": 2, "dtype": "int64"},
            "int64-from-int32",
        ),
        Sample({"X": (3, 4), "TreeInfo": TREE, "child_nums": 1, "dtype": "int64"}, "first-child"),
    ]
    refuses = [Sample({"X": np.float32([[1]]), "TreeInfo": TREE, "child_nums": 2}, name="float")]

    def reference(x, tree, child_nums, dtype="int32"):
        if 3 + child_nums > tree.shape[1]:
            raise ValueError("the tree lists fewer children")
        children = tree[x, 3 : 3 + child_nums] * (x != 0)[..., None]  # 0 stands for no node
        return children.astype(dtype), (tree[children, 0] != 0).astype(dtype)


def sampling(items, negatives, positive=True, dtype="int64"):
    tree = {"Travel": WAYS.astype(dtype), "Layer": LAYERS.astype(dtype)}
    attrs = {"neg_samples_num_list": negatives, "layer_offset": [0, 3, 7]}
    attrs |= {"output_positive": positive, "seed": 5, "dtype": dtype}
    return {"X": items, **tree, **attrs}


def tdm_sampler(x, travel, layer, output_positive, neg_samples_num_list, layer_offset, seed, dtype):
    """The entry point takes the legacy graph's number for a dtype, and misreads a `DataType`."""
    attrs = output_positive, neg_samples_num_list, layer_offset, seed
    return paddle._C_ops.tdm_sampler(x, travel, layer, *attrs, 2 if "32" in str(dtype) else 3)


class TestTdmSampler(OpSweep):
    op_type = "tdm_sampler"
    python_api = tdm_sampler
    since = "3.0"
    takes = {"X": Input("k 1", below="items"), "Travel": "items 2", "items": [len(WAYS)]}
    samples = [
        sampling((6, 1), [1, 2]),
        sampling(np.int32([[4], [0], [2]]), [2, 3], dtype="int32"),
        sampling((3, 1), [0, 0]),
        sampling((3, 1), [1, 2], positive=False),
    ]
    refuses = [Sample(sampling((3, 1), [3, 1]), name="more-negatives-than-nodes")]

    def reference(x, ways, layers, neg_samples_num_list, output_positive, dtype, **_):
        """It gives the node on the way in the place of each negative sample."""
        if not np.isin(ways[ways != 0], layers).all():
            raise NotImplementedError("a node on a way is in no layer")
        widths = np.add(neg_samples_num_list, output_positive)
        nodes = ways[x[:, 0]].repeat(widths, 1)
        is_first = np.concatenate([np.arange(width) == 0 for width in widths])
        labels = (nodes != 0) & is_first & output_positive
        return nodes.astype(dtype), labels.astype(dtype), (nodes != 0).astype(dtype)

    def judge_outputs(outputs, expected, x, ways, layers, layer_offset, **_):
        for name, stated in expected.items():
            assert outputs[name].dtype == stated.dtype, f"{name} is {outputs[name].dtype}"
            assert outputs[name].shape == stated.shape, f"{name} has shape {outputs[name].shape}"
            assert name == "Out" or np.array_equal(outputs[name], stated), f"{name} differs"
        got, on_the_way = outputs["Out"], expected["Out"]
        is_negative = expected["Mask"] > expected["Labels"]
        assert np.array_equal(got == on_the_way, ~is_negative), "a node does not fit its label"
        for layer in np.split(layers, layer_offset[1:-1]):
            assert np.array_equal(np.isin(got, layer), np.isin(on_the_way, layer)), "wrong layer"
        assert all(len(set(row) - {0}) == np.count_nonzero(row) for row in got), "a node repeats"


class TestTdmSamplerOfOtherLayers(TestTdmSampler):
    tree = {"Travel": np.array([[1, 3], [1, 4], [2, 5], [2, 6], [2, 7]]), "layer_offset": [0, 2, 7]}
    samples = [Sample(sampling((3, 1), [1, 3]) | tree | {"seed": 11}, "two-and-five-nodes")]
    refuses, dtypes, edges = (), ["int64"], False
