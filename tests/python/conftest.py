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
