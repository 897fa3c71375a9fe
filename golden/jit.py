"""The one place where the model meets Numba. With `NUMBA_DISABLE_JIT=1` it all runs as plain Python.

Numba widens small integers before arithmetic and NumPy scalars do not, so model code passes a narrow
array element through `int()` before it computes with it. That keeps the bits the same either way.
"""

import functools
import importlib.util
import inspect
import logging
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils, event, serialize, types
from numba.core.compiler import CompileResult
from numba.extending import intrinsic, register_jitable

from aplysia.golden import cache

Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = ParamSpec("Arguments")
Turn = Callable[Concatenate[int, Arguments], None]

_IMPORT = re.compile(r"^ *(?:from (\S+) )?import (\([^)]*|.*)", re.MULTILINE)
_WIDE, _NARROW = 16, 4
"""How many turns of `for_each` make a vector, and how many do among those left over."""
_CACHE_LINE = 64
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Model functions allocate nothing, so they can do without Numba's reference counting,
    # which costs two atomic operations for each array that a call passes on.
    "_nrt": False,
}


class _Herald(event.Listener):
    """Says why nothing seems to happen. Numba calls it only for code that is not in the cache."""

    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("aplysia."):
            self.said = True
            logging.getLogger(__name__).info("compiling the model; later runs find it in the cache")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Herald())


class _Cache(caching.NullCache):
    """Takes the place of Numba's own, which misses an edit to another file and trusts a damaged one."""

    def __init__(self, function: Callable[..., Any]) -> None:
        captured = serialize.dumps([cell.cell_contents for cell in function.__closure__ or ()])
        self._key = function.__qualname__, function.__code__.co_firstlineno, captured
        self._sources = _sources(function.__module__)

    def _entry(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        tools = sys.version, numba.__version__, np.__version__, codegen.magic_tuple()
        return "model", self._key, self._sources, str(signature), tools

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        found = cache.find(*self._entry(signature, context.codegen()))
        return found and CompileResult._rebuild(context, *pickle.loads((found / "code").read_bytes()))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # their addresses hold only in this process
            code = serialize.dumps(compiled._reduce())
            cache.cached(
                lambda folder: (folder / "code").write_bytes(code), *self._entry(signature, compiled.codegen)
            )


@functools.cache
def _sources(module: str) -> str:
    """A digest of a module and of all that it imports, however indirectly, from its package or ours."""
    within, names, files = ("aplysia.", f"{module.partition('.')[0]}."), [module], []
    for name in names:
        if file := getattr(sys.modules.get(name), "__file__", None):
            files.append(Path(file))
            found = {name.rpartition(".")[0]}
            for source, listed in _IMPORT.findall(Path(file).read_text("utf-8")):
                source = source and importlib.util.resolve_name(source, sys.modules[name].__package__)
                found |= {source, *(f"{source}.{word}".lstrip(".") for word in re.findall(r"[\w.]+", listed))}
            names += [other for other in found if other.startswith(within) and other not in names]
    return cache.digest(module, sorted(cache.digest(files=[file]) for file in files))


def jit(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result on disk. It may not allocate arrays."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    if compiled is not function:
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def bound(function: Any, *arguments: Any) -> Callable[[], Any]:
    """A `jit` function with its arguments, whose types are not worked out anew at each call."""
    if not cast(Any, numba.config).DISABLE_JIT:
        function = function.compile(tuple(map(numba.typeof, arguments)))
    return functools.partial(function, *arguments)


def inline(function: Function) -> Function:
    """Compile a rule into each of its callers. It may not allocate arrays."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))


def inline_all(module: ModuleType) -> None:
    """Let compiled code call the functions of a module that knows nothing of Numba. Do it once."""
    for function in vars(module).values():
        if inspect.isfunction(function) and function.__module__ == module.__name__:
            register_jitable(forceinline=True, **_OPTIONS)(function)


def for_each(turn: Turn[Arguments]) -> Turn[Arguments]:
    """Make `turn(i, ...)` into a function that takes a count in place of `i`, and has a turn for each `i`.

    No turn may use what another writes. A plain loop cannot promise that, so it is compiled with tests for
    overlap and for a great length, and over a few cells those cost more than the work.
    """

    compiled_turn = inline(turn)

    def loop(count: int, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        for i in range(count):
            turn(i, *arguments, **named)

    def compiled_loop(typing: Any, count: Any, *arguments: Any) -> Any:
        kind = typing.resolve_value_type(compiled_turn)
        call = typing.resolve_function_type(kind, (types.uintp, *arguments), {})

        def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
            count, given = values[0], cgutils.unpack_tuple(builder, values[1])
            whole = builder.and_(count, count.type(-_WIDE))
            for start, stop, width in ((count.type(0), whole, _WIDE), (whole, count, _NARROW)):
                with cgutils.for_range(builder, stop, start) as turns:
                    first = builder.block
                    context.get_function(kind, call)(builder, [turns.index, *given])
                    last = builder.block
                _vectorise(first, last, width)

        return types.void(types.intp, types.StarArgTuple(arguments)), emit

    return loop if cast(Any, numba.config).DISABLE_JIT else cast(Turn[Arguments], intrinsic(compiled_loop))


def _vectorise(first: Any, last: Any, width: int) -> None:
    """Tell LLVM that a loop's turns are independent, and to take `width` of them at once."""
    module, number = first.module, ir.IntType(32)
    hints = [
        ["llvm.loop.vectorize.width", number(width)],
        ["llvm.loop.interleave.count", number(1)],
        ["llvm.loop.unroll.disable"],
    ]
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, *map(module.add_metadata, hints))
    last.terminator.set_metadata("llvm.loop", loop)
    for instruction in first.instructions:
        if isinstance(instruction, ir.CallInstr):
            instruction.set_metadata("llvm.mem.parallel_loop_access", loop)


def _compiled_prefetch(typing: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        array, number = context.make_array(row)(context, builder, values[0]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        first, line = builder.bitcast(array.data, cgutils.voidptr_t), array.nitems.type(_CACHE_LINE)
        reach = builder.add(builder.mul(array.nitems, array.itemsize), line)
        with cgutils.for_range_slice(builder, line.type(0), reach, line) as (offset, _):
            # For reading, into every level of the cache, as data.
            builder.call(hint, [builder.gep(first, [offset]), number(0), number(3), number(1)])

    return types.void(row), emit


prefetch: Any = id if cast(Any, numba.config).DISABLE_JIT else intrinsic(_compiled_prefetch)
"""Start to bring a contiguous array into the cache, without waiting for it."""
