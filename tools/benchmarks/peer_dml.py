"""The peer of estimate.py: DoubleML with tuned LightGBM, from the verifier log's CSV to an interval.

    python peer_dml.py LOG.csv small|large PREDICTIONS.npy

`small` is 60 small trees; `large` is 150 on row subsamples, for a million rows. One fold runs on each core.
"""

import json
import os
import sys
from importlib import import_module

SMALL = dict(n_estimators=60, num_leaves=12, learning_rate=0.2, max_bin=63, min_child_samples=50)
LARGE = SMALL | dict(n_estimators=150, num_leaves=16, learning_rate=0.4, subsample=0.25, subsample_freq=150)


def fit(log: str, preset: str, predictions: str) -> list[float]:
    os.environ["OMP_NUM_THREADS"] = "1"
    # Only the peer's own environment has these.
    doubleml, joblib, lightgbm, np, pd = map(
        import_module, ["doubleml", "joblib", "lightgbm", "numpy", "pandas"]
    )

    frame = pd.read_csv(log, engine="pyarrow")
    for name in ("user_tier", "task_type"):  # it needs numbers, and codes are the cheapest
        frame[name] = frame[name].astype("category").cat.codes
    data = doubleml.DoubleMLData(frame, "success", "verifier", list(frame.columns[:20]))
    model = lightgbm.LGBMClassifier(
        n_jobs=1, random_state=0, verbose=-1, **dict(small=SMALL, large=LARGE)[preset]
    )
    np.random.seed(0)
    estimator = doubleml.DoubleMLIRM(data, model, model, n_folds=5)
    with joblib.parallel_config(backend="threading"):
        estimator.fit(n_jobs_cv=os.cpu_count())
    np.save(predictions, [estimator.predictions[name].ravel() for name in ("ml_m", "ml_g0", "ml_g1")])
    return [float(end) for end in estimator.confint().to_numpy()[0]]


if __name__ == "__main__":
    print(json.dumps({"interval": fit(*sys.argv[1:])}))
