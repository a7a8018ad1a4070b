"""How often the default 95% interval of `elsewise estimate` covers the truth, on five kinds of log."""

import numpy as np
from known_truth import Case, Columns, measure
from verifier.agent_log import COVARIATES, generate, sigmoid


def verifier(rows: int, seed: int) -> tuple[Columns, float]:
    """Twenty covariates, with curves, thresholds and products among the confounders."""
    log, _, truth = generate(rows, seed)
    return log, truth["ate"]


def users(rows: int, seed: int) -> tuple[Columns, float]:
    """Skewed costs, in clusters of unequal size that share their routing, their level and their effect."""
    rng = np.random.default_rng(seed)
    count = rows // 10
    activity = rng.gamma(2, size=count)
    user = rng.choice(count, rows, p=activity / activity.sum())
    skill, taste, level, gain = rng.normal(size=(4, count))[:, user]
    length, noise = rng.normal(size=(2, rows))
    plan = rng.integers(3, size=rows)
    unrated = rng.random(rows) < 0.2
    rating = np.where(unrated, np.nan, rng.normal(size=rows))
    mood = np.where(unrated, 1, np.tanh(rating))
    t = rng.random(rows) < sigmoid(-0.8 + 0.5 * skill + 0.6 * length + 0.5 * mood + 0.3 * plan + 0.7 * taste)
    cost = np.exp(0.4 * length) + 0.5 * skill + mood + 0.4 * plan + 0.7 * level + rng.exponential(size=rows)
    y = cost + t * (0.5 + 0.3 * length + 0.3 * gain)
    plans = np.array(["free", "pro", "team"])[plan]
    columns = dict(skill=skill, length=length, rating=rating, plan=plans, noise=noise, user=user)
    return columns | dict(t=t.astype(int), y=y), 0.5


def rollout(rows: int, seed: int) -> tuple[Columns, float]:
    """A rare treatment and a rare failure, with strong confounding that is partly a step."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(6, rows))
    hard = x[0] > 0.7
    t = rng.random(rows) < sigmoid(-2.4 + 1.0 * hard + 0.5 * x[1] - 0.4 * x[2])
    risk = -2.6 + 1.2 * hard + 0.6 * x[1] - 0.3 * x[2] + 0.3 * x[3]
    p0, p1 = sigmoid(risk), sigmoid(risk - 0.4)
    y = rng.random(rows) < np.where(t, p1, p0)
    columns = {f"x{i}": column for i, column in enumerate(x)}
    return columns | dict(t=t.astype(int), y=y.astype(int)), float(np.mean(p1 - p0))


def tickets(rows: int, seed: int) -> tuple[Columns, float]:
    """Two strata, each with a tenth of its rows in one arm, standardized to another mix."""
    rng = np.random.default_rng(seed)
    low = np.arange(rows) % 2 == 0
    t = (np.arange(rows) % 20 < 2) == low
    y = rng.random(rows) < np.where(low, 0.8, 0.4) + 0.1 * t
    columns = dict(risk=np.where(low, "low", "high"), t=t.astype(int), y=y.astype(int))
    return columns, 0.1


def kang_schafer(rows: int, seed: int) -> tuple[Columns, float]:
    """Kang and Schafer's trap: the confounders are seen only through distortions, and explain nearly all."""
    rng = np.random.default_rng(seed)
    a, b, c, d = rng.normal(size=(4, rows))
    t = rng.random(rows) < sigmoid(-a + 0.5 * b - 0.25 * c - 0.1 * d)
    y = 210 + 27.4 * a + 13.7 * (b + c + d) + rng.normal(size=rows)
    seen = [np.exp(a / 2), b / (1 + np.exp(a)) + 10, (a * c / 25 + 0.6) ** 3, (b + d + 20) ** 2]
    return {f"x{i}": column for i, column in enumerate(seen)} | dict(t=t.astype(int), y=y), 0.0


def main() -> None:
    plain = "estimate --treatment t --outcome y --adjust"
    cases = [
        Case(
            "verifier",
            2000,
            verifier,
            f"estimate --treatment verifier --outcome success --adjust {COVARIATES}",
        ),
        Case("users", 2000, users, f"{plain} skill,length,rating,plan,noise --cluster user"),
        Case("rollout", 2000, rollout, f"{plain} x0,x1,x2,x3,x4,x5"),
        Case("tickets", 200, tickets, f"{plain} risk --target low=0.7,high=0.3"),
        Case("Kang and Schafer", 1000, kang_schafer, f"{plain} x0,x1,x2,x3"),
    ]
    measure(cases, __doc__, seeds=1000)


if __name__ == "__main__":
    main()
