"""Find a saved model's file, load it, and give it inputs. Each mistake gets a clear error."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import prod
from pathlib import Path

import numpy as np

from optest.dtypes import Array, DType, from_bits, is_inexact
from optest.errors import BadFile, BadUsage, hint, quoted
from optest.programs.running import isolated
from optest.runtime import capabilities
from optest.runtime.messages import problem_of
from optest.runtime.saved_models import LEGACY, PIR, WEIGHTS, SavedModel, read_model
from optest.sandbox import Died

MAX_BYTES = 3 << 29  # of a model's files. A sandbox has room for the few copies that a run makes
MAX_ELEMENTS = 1 << 28  # of one input
_SHAPE = re.compile(r"[(\[]?\s*(\d{1,18}\s*([x,]\s*\d{1,18}\s*)*,?)?\s*[)\]]?", re.ASCII)
_PIR_MARK = re.compile(rb'"magic"\s*:\s*"pir"')


def model_file(path: Path) -> Path:
    """From a model's folder, its prefix, or one of its files. PIR goes first if there are both."""
    if path.is_file() and path.suffix in (PIR, LEGACY):
        return path
    prefix = path.with_suffix("") if path.suffix == WEIGHTS else path
    near = sorted(path.iterdir()) if path.is_dir() else []
    found = [each for suffix in (PIR, LEGACY) if (each := Path(f"{prefix}{suffix}")).is_file()]
    found = found or [each for each in near if _is_a_model(each)]
    if not found:
        files = f"NAME{PIR} or NAME{LEGACY}, as paddle.jit.save writes it"
        raise BadFile(f"there is no saved model at {path}. Its file would be {files}")
    if len({each.stem for each in found}) > 1:
        raise BadUsage(f"{path} has several models. Name one: {', '.join(e.name for e in found)}")
    return min(found, key=lambda each: (each.suffix == PIR) != capabilities.SAVES_PIR)


def load(file: Path, seconds: float) -> SavedModel:
    with file.open("rb"):  # the system says best why it cannot be read
        if file.suffix == PIR and not capabilities.SAVES_PIR:
            raise BadFile(f"{file} is in the PIR format, which only Paddle 3 loads")
    weights = file.with_suffix(WEIGHTS)
    if sum(each.stat().st_size for each in (file, weights) if each.exists()) > MAX_BYTES:
        raise BadFile(f"{file} and its weights are over the limit of {MAX_BYTES / 2**30:g} GiB")
    try:
        model = isolated(partial(_read, file), seconds)
    except Died as death:
        model = str(death)
    if isinstance(model, str):
        doubt = f"It or {weights.name} may be damaged"
        doubt = doubt if weights.exists() else f"It may be damaged, and {weights.name} is missing"
        raise BadFile(f"Paddle cannot load {file}. {doubt}: {model}")
    if not model.program.outputs:
        raise BadFile(f"{file} has no outputs, so it is no model for inference")
    return model


def inputs_for(model: SavedModel, given: Sequence[str], seed: int) -> dict[str, Array]:
    """`given` has the texts `NAME=SHAPE` and `NAME=FILE.npy`. Other inputs have their own shape."""
    texts, declared = _by_name(model, given), model.program.declared
    if unknown := [n for n in model.inputs if n not in texts and -1 in declared[n][1:]]:
        shapes = ", ".join(f"{name} is {shown(declared[name])}" for name in unknown)
        name = unknown[0]
        sizes = [size if size >= 0 else 64 if at else 1 for at, size in enumerate(declared[name])]
        raise BadUsage(
            f"the model leaves sizes open: {shapes}. Give each of these inputs a shape or a file, "
            f"as in --input {name}={shown(sizes)} or --input {name}=FILE.npy"
        )
    random, arrays = np.random.default_rng(abs(seed)), {}
    for name, dtype in model.inputs.items():
        text = texts.get(name)
        if text and text.lower().endswith(".npy"):
            arrays[name] = _converted(name, _read_array(Path(text)), dtype)
            _require_fit(name, arrays[name].shape, declared[name])
        else:
            shape = [abs(size) for size in declared[name]] if text is None else _shape(name, text)
            _require_fit(name, shape, declared[name])
            arrays[name] = _drawn(random, shape, dtype)
    return arrays


def made_up(model: SavedModel, given: Sequence[str]) -> list[str]:
    """The inputs whose values are not the user's."""
    texts = _by_name(model, given)
    return [name for name in model.inputs if not texts.get(name, "").lower().endswith(".npy")]


def shown(shape: Sequence[int]) -> str:
    return "x".join("?" if size < 0 else str(size) for size in shape) or "()"


def _is_a_model(file: Path) -> bool:
    """A model's folder often has other JSON files, such as a configuration."""
    if file.suffix not in (PIR, LEGACY) or not file.is_file():
        return False
    if file.suffix == LEGACY or file.with_suffix(WEIGHTS).exists():
        return True
    with file.open("rb") as opened:
        return bool(_PIR_MARK.search(opened.read(4096)))


def _read(file: Path) -> SavedModel | str:
    try:
        return read_model(file)
    except Exception as error:  # Paddle raises any kind for a damaged file
        return str(problem_of(error).evidence) or type(error).__name__


def _by_name(model: SavedModel, given: Sequence[str]) -> Mapping[str, str]:
    texts: dict[str, str] = {}
    for name, text in _pairs(given):
        if name not in model.inputs:
            raise BadUsage(f"the model has no input {quoted(name)}. {hint(name, model.inputs)}")
        if name in texts:
            raise BadUsage(f"--input gives {quoted(name)} twice")
        texts[name] = text
    return texts


def _pairs(given: Sequence[str]) -> Iterator[tuple[str, str]]:
    for each in given:
        name, equals, text = each.partition("=")
        if not (equals and text):
            raise BadUsage(f"--input takes NAME=SHAPE or NAME=FILE.npy, and not {quoted(each)}")
        yield name, text


def _shape(name: str, text: str) -> list[int]:
    if not _SHAPE.fullmatch(text):
        raise BadUsage(
            f"--input {name}: {quoted(text)} is no shape like 1x3x64x64, and no .npy file"
        )
    return [int(size) for size in re.findall(r"\d+", text)]


def _require_fit(name: str, shape: Sequence[int], declared: Sequence[int]) -> None:
    pairs = zip(shape, declared, strict=False)
    if len(shape) != len(declared) or any(wanted not in (-1, size) for size, wanted in pairs):
        raise BadUsage(f"--input {name}: the model takes {shown(declared)}, not {shown(shape)}")
    if prod(max(size, 1) for size in shape) > MAX_ELEMENTS:
        raise BadUsage(
            f"the input {name} is {shown(shape)}. The limit is {MAX_ELEMENTS:,} elements"
        )


def _read_array(file: Path) -> Array:
    """It is mapped, so that a shape which is too large or is a lie costs no memory."""
    try:
        return from_bits(np.lib.format.open_memmap(file, "r"))
    except OSError:
        raise
    except Exception as error:  # NumPy parses the header as Python, and may raise anything
        raise BadFile(f"{file} is no .npy file of numbers: {error}") from None


@np.errstate(all="ignore")
def _converted(name: str, array: Array, dtype: DType) -> Array:
    """Only rounding may change a value, as from NumPy's usual float64."""
    _require_fit(name, array.shape, array.shape)
    if array.dtype == dtype or array.dtype.kind in "biuf" + "c" * (dtype.kind == "c"):
        converted = np.array(array, dtype, order="C")
        if is_inexact(dtype) or np.array_equal(converted, array):
            return converted
    raise BadUsage(f"--input {name}: the model takes {dtype}, which cannot hold this {array.dtype}")


def _drawn(random: np.random.Generator, shape: Sequence[int], dtype: DType) -> Array:
    """0 and 1 are valid as tokens, as indices and in a mask."""
    return np.array(
        random.random(shape) if is_inexact(dtype) else random.integers(0, 2, shape), dtype
    )
