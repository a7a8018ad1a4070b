"""How often the default 95% interval of `elsewise estimate` covers the truth, on several kinds of log."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from known_truth import Case, Columns, measure
from numpy.typing import NDArray
from verifier.agent_log import COVARIATES, generate, sigmoid


def numbered(covariates: Iterable[NDArray[Any]], t: NDArray[Any], y: NDArray[Any]) -> Columns:
    return {f"x{i}": column for i, column in enumerate(covariates)} | dict(t=t.astype(int), y=y)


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
    return numbered(x, t, y.astype(int)), float(np.mean(p1 - p0))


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
    return numbered(seen, t, y), 0.0


def queue(rows: int, seed: int) -> tuple[Columns, float]:
    """A latency with little noise, made of a power, a ratio and a wait. Slow requests are treated most."""
    rng = np.random.default_rng(seed)
    tokens = rng.lognormal(7, 0.8, rows).round()
    cached, load = rng.beta(2, 3, rows), rng.beta(4, 4, rows)
    calls, hour = rng.poisson(2, rows), rng.integers(24, size=rows)
    seconds = (tokens * (1 - cached) / 500) ** 0.7 / (1.2 - load) + 0.4 * calls * load
    t = rng.random(rows) < 0.1 + 0.75 * seconds**2 / (9 + seconds**2)
    y = seconds * (1 - 0.1 * t) * rng.lognormal(0, 0.1, rows)
    truth = -0.1 * seconds.mean() * np.exp(0.1**2 / 2)
    return numbered([tokens, cached, load, calls, hour], t, y), float(truth)


def novelty(rows: int, seed: int) -> tuple[Columns, float]:
    """Success and routing both turn on how far a task lies from two familiar spots in a correlated space."""
    rng = np.random.default_rng(seed)
    x = 0.8 * rng.normal(size=(7, rows)) + 0.6 * rng.normal(size=rows)
    spots = np.array([[1, 0, 0.5], [-1, -0.5, 0]])
    distance = np.min([np.linalg.norm(x[:3].T - spot, axis=1) for spot in spots], axis=0)
    t = rng.random(rows) < sigmoid(1.5 * np.tanh(distance - 1.3) - 0.3 + 0.3 * x[3])
    skill = 1.8 - distance + 0.4 * x[4]
    p0, p1 = sigmoid(skill), sigmoid(skill + 0.25)
    return numbered(x, t, (rng.random(rows) < np.where(t, p1, p0)).astype(int)), float(np.mean(p1 - p0))


def bottleneck(rows: int, seed: int) -> tuple[Columns, float]:
    """A job takes as long as the slowest of four stages, in whole rounds, and long jobs get more workers."""
    rng = np.random.default_rng(seed)
    stages = rng.gamma(3, size=(4, rows))
    region = rng.integers(4, size=rows)
    slowest = stages.max(axis=0) * (0.8 + 0.15 * region)
    t = rng.random(rows) < sigmoid(2 * np.log(slowest / 5))
    y = np.ceil(slowest) - 0.5 * t + rng.standard_t(5, rows)
    return numbered([*stages, np.array(list("nesw"))[region], rng.random(rows)], t, y), -0.5


def deadline(rows: int, seed: int) -> tuple[Columns, float]:
    """A run passes if its work fits its budget. A router guesses the slack, and treats tight runs."""
    rng = np.random.default_rng(seed)
    files, depth = rng.negative_binomial(2, 0.25, rows) + 1, rng.integers(1, 7, rows)
    budget, speed = rng.choice([30, 60, 120, 300], rows), rng.lognormal(0, 0.4, rows)
    tested = rng.random(rows) < 0.4
    slack = np.log(budget * speed / (5 + files * depth * (1 + 2 * tested)))
    t = rng.random(rows) < np.clip(0.5 - 0.2 * slack, 0.12, 0.8)
    p0 = 0.05 + 0.8 * sigmoid(2.5 * slack)
    p1 = p0 + 0.3 * p0 * (1 - p0)
    y = rng.random(rows) < np.where(t, p1, p0)
    covariates = [files, depth, budget, speed, tested, *rng.normal(size=(3, rows))]
    return numbered(covariates, t, y.astype(int)), float(np.mean(p1 - p0))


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
        Case("queue", 2000, queue, f"{plain} x0,x1,x2,x3,x4"),
        Case("novelty", 4000, novelty, f"{plain} x0,x1,x2,x3,x4,x5,x6"),
        Case("bottleneck", 3000, bottleneck, f"{plain} x0,x1,x2,x3,x4,x5"),
        Case("deadline", 3000, deadline, f"{plain} x0,x1,x2,x3,x4,x5,x6,x7"),
    ]
    measure(cases, __doc__, seeds=1000)


if __name__ == "__main__":
    main()
