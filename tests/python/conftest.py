import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from sklearn.base import clone

pytest.register_assert_rewrite("catalogue")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def model(request):
    return clone(request.param)


@pytest.fixture(autouse=True)
def seeded():
    """A fit with no random_state draws from NumPy's global state."""
    np.random.seed(0)  # noqa: NPY002


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.fixture
def figures():
    """Draws with no window, and closes what a test leaves open."""
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    yield pyplot
    pyplot.close("all")
