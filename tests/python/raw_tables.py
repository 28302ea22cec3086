"""Raw tables for the tests: a generated one, and the public ones."""

import numpy as np
import pandas as pd
import pytest
from catalogue import public_file

PUBLIC = """abalone adult airfoil ames cardiotocography churn credit_g diamonds electricity
eucalyptus kin8nm lending_rate online_shoppers pol qsar_biodeg sick telco_churn titanic vehicle
wine_quality""".split()  # noqa: SIM905
every_public_table = pytest.mark.parametrize("name", PUBLIC)


def customers(rows=200, seed=0):
    """Numbers, text and flags, with gaps; and who of them left."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 80, rows),
            "spend": random.lognormal(5, 1, rows),
            "plan": random.choice(["basic", "plus", "größer"], rows),
            "city": random.choice(list("abcdefgh"), rows, p=0.5 ** np.r_[1:8, 7]),
            "is_new": random.random(rows) < 0.2,
        }
    )
    risk = (frame.age - 50) / 10 + 2 * (frame.plan == "basic") + random.normal(size=rows)
    frame.loc[random.random(rows) < 0.1, "spend"] = np.nan
    frame.loc[random.random(rows) < 0.1, "city"] = np.nan
    return frame, np.where(risk > 1, "left", "stayed")


def public_frame(name, rows=None):
    """Return X, y and whether y holds classes."""
    path = public_file(f"tables/{name}.csv.gz")
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""]).sample(frac=1, random_state=0)
    task = pd.read_csv(public_file("tables/index.csv"), index_col="name").task[name]
    return frame.iloc[:rows, :-1], frame.iloc[:rows, -1], task == "classification"
