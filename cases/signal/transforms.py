"""What the Fourier transforms share."""

COMPLEX = ["complex128", "complex64"]
NORMS = ["backward", "ortho", "forward"]
NOT_FINITE = dict.fromkeys(
    ["nan", "inf"], "which parts become NaN depends on how the transform is factored"
)
