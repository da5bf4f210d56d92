# The translated operator ignores the tolerance that is given as a tensor.
# matrix_rank, output check, translated path, float64, cpu: wrong Out, against legacy.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matrix_rank.py::TestMatrixRank::test[witness-translator-drops-rank-tolerance]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [2, 4, 6], "float64")
    tol_tensor = paddle.static.data("TolTensor", [2], "float64")
    block = program.global_block()
    out = block.create_var(name="Out", dtype="int32")
    block.append_op(
        type="matrix_rank", inputs={"X": [x], "TolTensor": [tol_tensor]},
        outputs={"Out": [out]}, attrs={"use_default_tol": False},
    )
    fetch = {"Out": out}
paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
feed = {
    "X": np.array([
        0.547393222548728, -0.08082269346837112, 1.0085300962247679, 0.37343226265977025,
        -0.5913068027493426, 0.5195007465226354, 2.9868459748187854, 1.8787444835377274,
        -1.0665207009322821, -2.1593942467578273, -1.0663497770295212, 0.15479021514821953,
        -6.09002829947802, -1.1987303596900678, -2.8862295789720736, -2.1290501659632755,
        -0.7675444411283712, -0.9944023558378341, 1.6866346060466122, 1.507303611184914,
        0.41985202731406024, 2.0913108182720905, -0.6849188324115837, 0.6348787939587434,
        0.42749022998602626, 0.11708316376091421, -0.19921090922476037, -0.3868163381106849,
        0.14823424320824063, 0.08903855455609086, -0.3796387729378878, -0.10952225882694186,
        0.04056267651733739, 0.2803963387191973, -0.13753095948537167, 0.04007503151976247,
        -0.5439682576711798, -0.15087417242131093, 0.33410801678941837, 0.7361436460384659,
        -0.5740712090753175, 0.4061273283999936, 0.9611270386660846, 0.4651567597018993,
        0.007214873372086447, -0.44548799530688393, 0.8625949804382659, 0.925273798254775,
    ]).reshape([2, 4, 6]),
    "TolTensor": np.array([3.0, 0.2]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def for_comparison():
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [2, 4, 6], "float64")
        tol_tensor = paddle.static.data("TolTensor", [2], "float64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="int32")
        block.append_op(
            type="matrix_rank", inputs={"X": [x], "TolTensor": [tol_tensor]},
            outputs={"Out": [out]}, attrs={"use_default_tol": False},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "X": np.array([
            0.547393222548728, -0.08082269346837112, 1.0085300962247679, 0.37343226265977025,
            -0.5913068027493426, 0.5195007465226354, 2.9868459748187854, 1.8787444835377274,
            -1.0665207009322821, -2.1593942467578273, -1.0663497770295212, 0.15479021514821953,
            -6.09002829947802, -1.1987303596900678, -2.8862295789720736, -2.1290501659632755,
            -0.7675444411283712, -0.9944023558378341, 1.6866346060466122, 1.507303611184914,
            0.41985202731406024, 2.0913108182720905, -0.6849188324115837, 0.6348787939587434,
            0.42749022998602626, 0.11708316376091421, -0.19921090922476037, -0.3868163381106849,
            0.14823424320824063, 0.08903855455609086, -0.3796387729378878, -0.10952225882694186,
            0.04056267651733739, 0.2803963387191973, -0.13753095948537167, 0.04007503151976247,
            -0.5439682576711798, -0.15087417242131093, 0.33410801678941837, 0.7361436460384659,
            -0.5740712090753175, 0.4061273283999936, 0.9611270386660846, 0.4651567597018993,
            0.007214873372086447, -0.44548799530688393, 0.8625949804382659, 0.925273798254775,
        ]).reshape([2, 4, 6]),
        "TolTensor": np.array([3.0, 0.2]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return {"Out": np.array(results["Out"])}

other = for_comparison()  # legacy
expected = other["Out"]
np.testing.assert_array_equal(np.array(results["Out"]), expected)
