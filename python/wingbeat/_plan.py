"""A transform that is planned once and run many times."""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from wingbeat import _arguments, _core, _effort
from wingbeat._arguments import Integers, Norm
from wingbeat._effort import Effort
from wingbeat._errors import InvalidArgument, Unsupported
from wingbeat._frameworks import (
    Array,
    Framework,
    Shape,
    Spec,
    framework_of,
    refuse_masked,
    run_eagerly,
)
from wingbeat._transform import COMPLEX_OF, REAL_OF, Transform, native, resized, spectrum_sizes
from wingbeat._workers import threads_for

Kind: TypeAlias = Literal[
    "c2c", "r2c", "c2r", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"
]


def _real_dtype(dtype: Any) -> str:
    """The real type with the precision of a NumPy or PyTorch dtype."""
    text = str(dtype)
    name = text.removeprefix("torch.") if text.startswith("torch.") else np.dtype(dtype).name
    if name not in COMPLEX_OF and name not in REAL_OF:
        raise Unsupported(f"dtype is {name}; use float32, float64, complex64 or complex128")
    return REAL_OF.get(name, name)


def _device_name(device: Any) -> str:
    if type(device).__module__ != "torch":
        return str(device)
    from wingbeat._frameworks.torch_tensors import device_name

    return device_name(device)


class Plan:
    """A transform of one shape, made ready for one device.

    A plan is immutable, and any number of threads may call it at once. It can also be given to a
    function of `wingbeat.fft`, as `plan=`, and be called as `plan(x, out)` in Numba's code.
    A pickled plan is planned again when it is loaded.

    Args:
        shape: Of the whole array, with any axes that are not transformed. For "r2c" and "c2r" it
            is the real array's.
        kind: "c2c", "r2c", "c2r", "dct1" to "dct4", or "dst1" to "dst4".
        dtype: A real or complex type, which gives the precision.
        axes: The axes to transform, by default all. "r2c" and "c2r" halve the last one listed.
        inverse: By default, true for "c2r" alone.
        norm: "backward" (the default), "ortho" or "forward".
        orthogonalize: As for `wingbeat.fft.dct`.
        in_place: Plans for `plan(x, out=x)`, rather than for two arrays. Not for "r2c" and "c2r".
        device: "cpu", "cuda:N", "hip:N", "opencl:N" or "auto", or a PyTorch device.
            A GPU plan also takes arrays on the host, which it copies.
        effort: As for `wingbeat.fft.set_effort`, and by default what that has set.
        time_limit: The seconds after which "measure" starts no further candidate.
        workers: The most CPU threads; by default `wingbeat.fft.get_workers()`.
    """

    __module__ = "wingbeat"
    __slots__ = ("_arguments", "_input", "_output", "_planned", "_transform")

    @run_eagerly
    def __init__(
        self,
        shape: Integers,
        kind: Kind = "c2c",
        dtype: Any = "float64",
        *,
        axes: Integers | None = None,
        inverse: bool | None = None,
        norm: Norm = None,
        orthogonalize: bool | None = None,
        in_place: bool = False,
        device: Any = "cpu",
        effort: Effort | None = None,
        time_limit: float = 5.0,
        workers: int | None = None,
    ) -> None:
        if kind not in get_args(Kind):
            raise InvalidArgument(f"kind is {kind!r}; use one of {', '.join(get_args(Kind))}")
        if in_place and kind in ("r2c", "c2r"):
            raise InvalidArgument(f"{kind} changes the dtype, so it cannot be planned in place")
        whole = _arguments.integers(shape, "shape")
        if any(not 0 <= length < 1 << 62 for length in whole):
            raise InvalidArgument(f"shape is {whole}; no array has that shape")
        lengths, chosen = _arguments.many_axes(whole, None, axes, False)
        if not chosen:
            raise InvalidArgument("at least 1 axis must be transformed")
        real = _real_dtype(dtype)
        chosen_effort = _effort.default.effort if effort is None else _effort.checked(effort)
        sizes = spectrum_sizes(kind, lengths, ()) if kind == "c2r" else lengths
        transform = Transform(
            kind,
            kind == "c2r" if inverse is None else bool(inverse),
            chosen,
            lengths,
            sizes,
            _arguments.norm_of(norm),
            norm == "ortho" if orthogonalize is None else bool(orthogonalize),
            threads_for(workers),
            chosen_effort,
        )
        self._input = Spec(
            resized(whole, chosen, sizes), COMPLEX_OF[real] if kind in ("c2c", "c2r") else real
        )
        self._output = transform.result(self._input)
        # A call on some other layout must not stop to measure.
        later = "tuned" if chosen_effort == "measure" else chosen_effort
        self._transform = transform._replace(effort=later)
        self._planned = _core.Plan(
            native(self._transform, self._input),
            bool(in_place),
            _device_name(device),
            chosen_effort,
            time_limit,
            np.empty(0, self._input.dtype),
            np.empty(0, self._output.dtype),
        )
        self._arguments: dict[str, Any] = {
            "shape": whole,
            "kind": kind,
            "dtype": real,
            "axes": chosen,
            "inverse": transform.inverse,
            "norm": transform.norm,
            "orthogonalize": transform.orthogonalize,
            "in_place": bool(in_place),
            "device": self.device,
            "effort": later,
            "workers": transform.threads,
        }

    def __call__(self, x: Array, out: Array | None = None) -> Array:
        """Transforms `x`, into `out` or else into a new array of the same kind.

        Both must have the plan's shape and dtype. `out` may be `x`, and otherwise shares no memory
        with it. Arrays with other strides than row-major ones run with a plan from the cache.
        """
        if type(x) is np.ndarray:
            result = np.empty(*self._output) if out is None else out
            if _core.run_on_rows(self._planned, x, result):
                return result
        framework = framework_of(x)
        array = framework.asarray(x)
        self._check("input", framework, array, self._input)
        if out is None:
            return self._result(framework, array)
        if framework_of(out) is not framework or not hasattr(out, "dtype"):
            raise InvalidArgument(
                f"out is a {type(out).__name__}, and the input a {type(array).__name__}; "
                "use arrays of one kind"
            )
        self._check("output", framework, out, self._output)
        if framework.is_differentiated(array):
            raise InvalidArgument("a call with out= cannot be differentiated or traced; omit it")
        framework.refuse_tracing(array)
        refuse_masked(out)
        if 0 not in self._output.shape:
            # If either array is on the GPU, the work belongs on its stream.
            stream = framework.stream(array) or framework.stream(out)
            target = framework.export_output(out, stream)
            self._planned(stream, target, framework.export(array, stream))
        return out

    def _result(self, framework: Framework, x: Array) -> Array:
        if framework.is_plain(x) and 0 not in self._output.shape:
            return framework.compute(self._planned, (x,), *self._output)
        # A graph cannot hold a plan, so it runs with one from the cache.
        return framework.apply(self._transform, x)

    def _check(self, role: str, framework: Framework, x: Array, wanted: Spec) -> None:
        if x.shape != wanted.shape or framework.dtype(x) != wanted.dtype:
            raise InvalidArgument(
                f"{self._planned.problem()}: the {role} is {framework.dtype(x)} of shape "
                f"{tuple(x.shape)}, and the plan needs {wanted.dtype} of shape {wanted.shape}"
            )

    def _serve(self, asked: Transform, framework: Framework, x: Array) -> Array:
        """The transform of `x`, if this plan's is what a function of wingbeat.fft was asked for."""
        self._check("input", framework, x, self._input)
        if _meaning(asked) != _meaning(self._transform):
            raise InvalidArgument(
                f"the plan is for {self._planned.problem()}, and differs from this call in its "
                "kind, direction, axes, length, norm, modes or centring; make a plan for this call"
            )
        return self._result(framework, x)

    @property
    def input_shape(self) -> Shape:
        return self._input.shape

    @property
    def input_dtype(self) -> np.dtype[Any]:
        return np.dtype(self._input.dtype)

    @property
    def output_shape(self) -> Shape:
        return self._output.shape

    @property
    def output_dtype(self) -> np.dtype[Any]:
        return np.dtype(self._output.dtype)

    @property
    def device(self) -> str:
        """The device that was chosen: cpu, or such as cuda:0."""
        return self._planned.device()

    @property
    def workspace_bytes(self) -> int:
        """What each call borrows from a pool that all plans share."""
        return self._planned.workspace_bytes()

    @property
    def table_bytes(self) -> int:
        """What the plan itself holds, on its device."""
        return self._planned.table_bytes()

    def explain(self) -> str:
        """The trips to memory, their shapes and their bytes. The text is for people."""
        return self._planned.explain()

    @property
    def _numba_type_(self) -> object:
        """Numba looks for this on an object of a class that it does not know."""
        from wingbeat._numba import PlanType

        return PlanType(len(self.input_shape), self.input_dtype, self.output_dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        # Wisdom gives the copy the recipe that was measured, and so the same bits.
        shape = "x".join(map(str, self._arguments["shape"]))
        heading, *entries = _core.export_wisdom().splitlines()
        wisdom = "\n".join([heading, *(entry for entry in entries if f":{shape}" in entry)])
        return _planned_again, (self._arguments, wisdom)

    def __copy__(self) -> "Plan":
        return self

    def __deepcopy__(self, memo: object) -> "Plan":
        return self

    def __repr__(self) -> str:
        return f"<wingbeat.Plan {self._planned.problem()} on {self.device}>"


def _planned_again(arguments: dict[str, Any], wisdom: str) -> Plan:
    _core.import_wisdom(wisdom)
    return Plan(**arguments)


def _meaning(transform: Transform) -> tuple[object, ...]:
    """All that decides the result of a Fourier transform."""
    halved = () if transform.kind == "c2c" else (transform.axes[-1], transform.lengths[-1])
    bands = transform.modes, transform.centered
    return transform.kind, transform.inverse, set(transform.axes), transform.norm, halved, bands
