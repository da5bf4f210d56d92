"""`optest model`: check a user's saved model."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from optest.cli import observed
from optest.cli.common import add_command, require_paddle, say
from optest.errors import BadUsage, MachineFault
from optest.grouping import grouped

PATHS = ["pir", "eager", "predictor", "onednn"]
LEGACY_PATHS = ["legacy", "translated"]


def add_commands(commands: Any) -> None:
    summary = "check a saved model, and name the operator or the pass at fault"
    parser = add_command(commands, "model", check_model, summary)
    parser.add_argument("model", type=Path, metavar="PATH", help="its folder, prefix or file")
    parser.add_argument(
        "--input",
        action="append",
        default=[],
        metavar="NAME=SHAPE|NAME=FILE.npy",
        help="an input's shape, such as x=1x3x64x64, or its values",
    )
    observed.add_options(parser)


def check_model(options: Namespace) -> int:
    require_paddle()
    from optest.programs import model_files
    from optest.programs.model_check import ModelCheck

    model = model_files.load(model_files.model_file(options.model), options.timeout)
    inputs = model_files.inputs_for(model, options.input, options.seed)
    made_up = model_files.made_up(model, options.input)
    say([f"Model: {model.file}, {len(model.program.steps):,} operators"])
    for name, array in inputs.items():
        origin = "with made-up values" if name in made_up else "from your file"
        say([f"Input: {name}, {array.dtype} of {model_files.shown(array.shape)}, {origin}"])
    with observed.open_session(options, PATHS + LEGACY_PATHS * model.is_legacy) as session:
        try:
            whole = ModelCheck(session, model, inputs, made_up).run()
        except MachineFault as fault:
            raise BadUsage(f"the machine has kept the model from running: {fault}") from None
    by_status = grouped(whole, lambda each: "failed" if each.status == "known" else each.status)
    parts = (f"{status} on {', '.join(r.path for r in its)}" for status, its in by_status.items())
    return observed.conclude(session, [f"The whole model: {'; '.join(parts)}."])
