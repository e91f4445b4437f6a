"""Where ONNX Runtime would copy from the host to a GPU, which rules out a CUDA graph."""

import onnx

# The inputs that CUDA's operators read on the host: shapes, and the bounds of ranges and slices.
HOST_INPUTS = {"Reshape": {1}, "Expand": {1}, "ConstantOfShape": {0}, "Range": {0, 1, 2}, "Slice": {1, 2, 3, 4}}
SIZE_ARITHMETIC = {"Add", "Sub", "Mul", "Div", "Concat", "Gather", "Reshape", "Slice", "Squeeze", "Unsqueeze"}


def sizes_used_as_data(path):
    """The operator of each use, by a tensor on the device, of a value that comes from `Shape`."""
    graph = onnx.load(path).graph
    constants = {"", *(entry.name for entry in graph.initializer)}
    sizes, uses = set(), []
    for node in graph.node:
        places = {place for place, name in enumerate(node.input) if name in sizes}
        as_data = places - HOST_INPUTS.get(node.op_type, set())
        if node.op_type == "Constant":
            constants.update(node.output)
        elif node.op_type in ("Shape", "Size") or (
            as_data and node.op_type in SIZE_ARITHMETIC and set(node.input) <= sizes | constants
        ):
            sizes.update(node.output)
        elif as_data:
            uses.append(node.op_type)
    assert sizes, "the graph has fixed sizes, so there was nothing to trace"
    return uses
