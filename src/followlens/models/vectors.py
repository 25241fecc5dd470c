"""The sampler's vector instructions, as Numba intrinsics on generic LLVM vectors.

A row of topics is a run of float32 in a flat array, padded to whole vectors. The vector width is
fixed and no operation may be fused or reordered, so every processor computes the same bits.

`shape` is a tuple with one entry per vector in a row. Only its length matters: Numba compiles a
version for each length, with the loops unrolled.
"""

from itertools import accumulate
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

LANES = 8
GENERATOR_WORDS = 4 * LANES
_CACHE_LINE = 64
_DIVISIONS_AHEAD = 4  # a division is slow, so it starts well before its result is needed

_INT = ir.IntType(32)
_INDEX = ir.IntType(64)
_INTS = ir.VectorType(_INT, LANES)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)

Shape = tuple[int, ...]


def padded(columns: int) -> int:
    return -(-columns // LANES) * LANES


def shape_of(width: int) -> Shape:
    return (0,) * (width // LANES)


def aligned_zeros(rows: int, width: int, dtype: type[np.generic]) -> NDArray[Any]:
    """A table that starts on a cache line, so that no vector straddles two."""
    size = rows * width * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(rows, width)


class _Code:
    """Emits the code of one intrinsic call. Its array arguments become pointers to their data."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder = builder
        self.arguments = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]

    def at(self, data: Any, index: Any) -> Any:
        return self.builder.gep(data, [_INDEX(index) if isinstance(index, int) else index])

    def get(self, data: Any, index: Any) -> Any:
        return self.builder.load(self.at(data, index))

    def load(self, data: Any, vector: int = 0) -> Any:
        return self.builder.load(self._vector(data, vector), align=4)

    def store(self, value: Any, data: Any, vector: int = 0) -> None:
        self.builder.store(value, self._vector(data, vector), align=4)

    def spread(self, scalar: Any) -> Any:
        first = self.builder.insert_element(_FLOATS(None), scalar, _INT(0))
        return self.builder.shuffle_vector(first, first, _INTS(None))

    def transpose(self, rows: list[Any]) -> list[Any]:
        for span in 4, 2, 1:
            low = [i + (LANES - span) * bool(i & span) for i in range(LANES)]
            masks = _INTS(low), _INTS([i + span for i in low])
            rows = [
                self.builder.shuffle_vector(rows[i & ~span], rows[i | span], masks[bool(i & span)])
                for i in range(LANES)
            ]
        return rows

    def _vector(self, data: Any, vector: int) -> Any:
        kind = ir.VectorType(data.type.pointee, LANES).as_pointer()
        return self.builder.bitcast(self.at(data, vector * LANES), kind)


@intrinsic
def draw(
    _: Any,
    shape: Any,
    mix: Any,
    mix_starts: Any,
    rows: Any,
    totals: Any,
    mass: Any,
    lifts: Any,
    uniforms: Any,
    sums: Any,
    picks: Any,
) -> Any:
    """Makes LANES draws at once, with no branch. Draw i picks column k in proportion to

        mix[mix_starts[i] + k] * (rows[i, k] / (totals[k] + mass[k]) + lifts[i])

    by `uniforms[i]`, and writes it to `picks[i]`. `lifts` may be None, and `sums` is scratch as
    large as `rows`. Each lane of a row keeps a running sum; the lanes' totals choose a lane, and
    a binary search the entry in it. One draw alone would leave the processor waiting on each add.

    Rounding can step past the last real column about once in 10^7 draws, so callers clamp.
    """
    vectors = shape.count

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code = _Code(context, builder, signature, arguments)
        _, mix, mix_starts, rows, totals, mass, lift_data, uniforms, sums, picks = code.arguments
        mixes = [code.at(mix, code.get(mix_starts, i)) for i in range(LANES)]
        running: list[Any] = [None] * LANES
        scales: list[Any] = []
        for vector in range(vectors):
            for ahead in range(len(scales), min(vector + _DIVISIONS_AHEAD, vectors)):
                total = builder.fadd(code.load(totals, ahead), code.load(mass, ahead))
                scales.append(builder.fdiv(_FLOATS(1.0), total))
            for i in range(LANES):
                weight = builder.fmul(code.load(rows, i * vectors + vector), scales[vector])
                if lifts != types.none:
                    weight = builder.fadd(weight, code.spread(code.get(lift_data, i)))
                product = builder.fmul(weight, code.load(mixes[i], vector))
                running[i] = builder.fadd(running[i], product) if vector else product
                if vector < vectors - 1:  # the search never looks at the last
                    code.store(running[i], sums, i * vectors + vector)

        lanes, left = _pick_lanes(code, running, code.load(uniforms))
        # Floats that are not negative sort as their bits do, and the integer units are idle.
        left, sums = builder.bitcast(left, _INTS), builder.bitcast(sums, _INT.as_pointer())
        code.store(lanes, picks)
        code.store(left, picks, 1)
        _search_lanes(code, vectors, sums, picks)
        return context.get_dummy_value()

    kinds = shape, mix, mix_starts, rows, totals, mass, lifts, uniforms, sums, picks
    return types.none(*kinds), emit


def _pick_lanes(code: _Code, lane_totals: list[Any], uniforms: Any) -> tuple[Any, Any]:
    """For each draw, the lane that its target falls in, and how far into that lane."""
    builder = code.builder
    *prefixes, total = accumulate(code.transpose(lane_totals), builder.fadd)
    target = builder.fmul(total, uniforms)
    lanes, before = _INTS(None), _FLOATS(None)
    for prefix in prefixes:
        passed = builder.fcmp_ordered("<=", prefix, target)
        lanes = builder.sub(lanes, builder.sext(passed, _INTS))
        before = builder.select(passed, prefix, before)
    return lanes, builder.fsub(target, before)


def _search_lanes(code: _Code, vectors: int, sums: Any, picks: Any) -> None:
    """Moves each pick down its lane to the first running sum beyond what is left of its target."""
    builder = code.builder
    for i in range(LANES):
        # Atomic only so that LLVM loads these, and does not pick them out of vector registers.
        row = code.at(sums, i * vectors * LANES)
        column = builder.zext(builder.load_atomic(code.at(picks, i), "monotonic", 4), _INDEX)
        left = builder.load_atomic(code.at(picks, LANES + i), "monotonic", 4)
        count = vectors
        while count > 1:
            half = count // 2
            probe = code.get(code.at(row, (half - 1) * LANES), column)
            further = builder.add(column, _INDEX(half * LANES))
            column = builder.select(builder.icmp_signed("<=", probe, left), further, column)
            # Or LLVM turns it into a branch, which is mispredicted half the time.
            column.set_metadata("unpredictable", builder.module.add_metadata([]))
            count -= half
        builder.store(builder.trunc(column, _INT), code.at(picks, i))


@intrinsic
def fill_uniforms(_: Any, generator: Any, uniforms: Any) -> Any:
    """Writes LANES numbers in [0, 1), from as many xoshiro128+ generators side by side."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code = _Code(context, builder, signature, arguments)
        state, target = code.arguments
        a, b, c, d = (code.load(state, word) for word in range(4))
        top_bits = builder.sitofp(builder.lshr(builder.add(a, d), _INTS(8)), _FLOATS)
        code.store(builder.fmul(top_bits, _FLOATS(2.0**-24)), target)
        c, d = builder.xor(c, a), builder.xor(d, b)
        code.store(builder.xor(a, d), state, 0)
        code.store(builder.xor(b, c), state, 1)
        code.store(builder.xor(c, builder.shl(b, _INTS(9))), state, 2)
        code.store(builder.or_(builder.shl(d, _INTS(11)), builder.lshr(d, _INTS(21))), state, 3)
        return context.get_dummy_value()

    return types.none(generator, uniforms), emit


@intrinsic
def copy_row(_: Any, shape: Any, table: Any, start: Any, prior: Any, rows: Any, at: Any) -> Any:
    """Writes the int32 row at `table[start]`, plus the prior, to `rows[at]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code = _Code(context, builder, signature, arguments)
        _, table, start, prior, rows, at = code.arguments
        for vector in range(shape.count):
            counts = builder.sitofp(code.load(code.at(table, start), vector), _FLOATS)
            code.store(builder.fadd(counts, code.load(prior, vector)), code.at(rows, at), vector)
        return context.get_dummy_value()

    return types.none(shape, table, types.uint64, prior, rows, types.uint64), emit


@intrinsic
def prefetch(_: Any, shape: Any, table: Any, start: Any) -> Any:
    """Asks for the row at `table[start]` to be brought into cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code = _Code(context, builder, signature, arguments)
        row = builder.bitcast(code.at(*code.arguments[1:]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, shape.count * LANES * 4, _CACHE_LINE):
            builder.call(hint, [code.at(row, offset), _INT(0), _INT(3), _INT(1)])
        return context.get_dummy_value()

    return types.none(shape, table, types.uint64), emit
