"""What a direct solve may have to tell its caller."""

from scipy.linalg import LinAlgWarning

from dmx._base.record import Record
from dmx._runtime.warn import warn


def review_solve(record: Record) -> None:
    """Warn if the solution is far from its equations."""
    if (residual := float(record.arrays["residual"])) > 1e-6:
        warn(
            "the kernel matrix is singular at this alpha, so the fit is its least-squares "
            f"solution, with a relative residual of {residual:.2g}: raise alpha",
            LinAlgWarning,
        )
