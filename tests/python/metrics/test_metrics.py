import numpy as np
import pytest
from sklearn.metrics import accuracy_score, recall_score

from dmx.metrics import hit_rates


def test_hit_rates_are_accuracy_and_recalls():
    random = np.random.default_rng(0)
    truth, predictions = random.choice(["a", "b", "c"], (2, 200))
    weights = random.uniform(size=200)
    total, by_class, mean = hit_rates(truth, predictions, sample_weight=weights)
    recalls = recall_score(truth, predictions, average=None, sample_weight=weights)
    assert total == pytest.approx(accuracy_score(truth, predictions, sample_weight=weights))
    assert by_class == pytest.approx(dict(zip("abc", recalls, strict=True)))
    assert mean == pytest.approx(recalls.mean())


def test_class_weights_weigh_the_mean_and_a_class_only_predicted_has_no_recall():
    rates = hit_rates([1, 1, 2, 2], [1, 1, 2, 3], {2: 3})
    assert rates == (0.75, {1: 1, 2: 0.5}, 0.625)
    assert str(rates).splitlines()[1].split() == ["class", "2", "50.0%"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1]), "y_pred has 1"),
        (([], []), "empty"),
        (([1, 2], ["1", "2"]), "text"),
        (([1, np.nan], [1, 1]), "NaN at row 1"),
        (([1, 2], [1, 2], {1: -1}), "class_weight"),
    ],
)
def test_bad_input_names_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        hit_rates(*arguments)
