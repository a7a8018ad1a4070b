"""Bias and coverage of policy and ranking values, on logs whose truth is known."""

import numpy as np
from known_truth import Case, Columns, measure
from verifier.agent_log import COVARIATES, generate


def verifier_rule(rows: int, seed: int) -> tuple[Columns, float]:
    """The policy verifies complex tasks only."""
    log, oracle, _ = generate(rows, seed)
    rule = log["complexity"] > 0.5
    log |= {"rule": rule.astype(int), "p1": oracle["true_propensity"]}
    return log, float(np.where(rule, oracle["true_p1"], oracle["true_p0"]).mean())


def tickets(rows: int, seed: int) -> tuple[Columns, float]:
    """The policy always uses the assistant, which the log gave to a tenth of the low-risk tickets."""
    rng = np.random.default_rng(seed)
    high = rng.random(rows) < 0.5
    assistant = rng.random(rows) < np.where(high, 0.9, 0.1)
    resolved = rng.random(rows) < np.where(high, 0.4, 0.8) + 0.1 * assistant
    return {"high": high.astype(int), "a": assistant.astype(int), "r": resolved.astype(int)}, 0.7


def rare_clicks(rows: int, seed: int) -> tuple[Columns, float]:
    """The policy is uniform over 20 items, of which the log seldom shows the best."""
    rng = np.random.default_rng(seed)
    shares = 0.8 ** np.arange(20) / np.sum(0.8 ** np.arange(20))
    rates = np.linspace(0.002, 0.02, 20)
    item = rng.choice(20, rows, p=shares)
    return {"a": item, "r": (rng.random(rows) < rates[item]).astype(int), "p": shares[item]}, float(
        rates.mean()
    )


def episodes(rows: int, seed: int) -> tuple[Columns, float]:
    """Five steps. Action 1 leads to the good state with chance 0.8, and action 0 with 0.3."""
    rng = np.random.default_rng(seed)
    shape = (rows // 5, 5)
    action = rng.random(shape) < 0.5
    state = np.roll(rng.random(shape) < np.where(action, 0.8, 0.3), 1, axis=1)
    state[:, 0] = False
    reward = rng.random(shape) < 0.2 + 0.6 * state - 0.1 * action
    log = {"episode": np.indices(shape)[0], "s": state, "a": action, "r": reward}
    log = {name: column.ravel().astype(int) for name, column in log.items()}
    log |= {"p": np.full(action.size, 0.5), "target": np.full(action.size, 0.9)}
    return log, 5 * (0.2 - 0.1 * 0.9) + 4 * 0.6 * (0.9 * 0.8 + 0.1 * 0.3)


def clicks(rows: int, seed: int) -> tuple[Columns, float]:
    """Lists of five, in which the top changes places with a random rank. The new ranking is the reverse."""
    rng = np.random.default_rng(seed)
    query, old = np.indices((rows // 5, 5)) + 1
    other = rng.integers(1, 6, (rows // 5, 1))
    shown = np.where(old == 1, other, np.where(old == other, 1, old))
    relevance = 0.1 + 0.1 * old
    click = (rng.random(old.shape) < relevance / shown).astype(int)
    log = {"q": query, "old": old, "shown": shown, "new": 6 - old, "r": click}
    return {name: column.ravel() for name, column in log.items()}, float(
        (relevance / np.log2(7 - old))[0].sum()
    )


def main() -> None:
    verifier = "policy --action verifier --reward success --choose rule"
    decisions = "policy --action a --reward r"
    steps = f"{decisions} --episode episode --probability p --target 1=target --adjust s"
    ranking = "policy --reward r --query q --rank shown --target-rank new"
    cases = [
        Case("verifier log, logged probabilities", 3000, verifier_rule, f"{verifier} --logging 1=p1"),
        Case("verifier log, fitted probabilities", 3000, verifier_rule, f"{verifier} --adjust {COVARIATES}"),
        Case("tickets, sparse strata", 200, tickets, f"{decisions} --always 1 --adjust high"),
        Case("rare clicks, heavy weights", 5000, rare_clicks, f"{decisions} --uniform --probability p"),
        Case("episodes of five steps", 2500, episodes, steps),
        Case("ranking, examination given", 2500, clicks, f"{ranking} --examination-power 1"),
        Case("ranking, examination from swaps", 5000, clicks, f"{ranking} --original-rank old"),
    ]
    measure(cases, __doc__)


if __name__ == "__main__":
    main()
