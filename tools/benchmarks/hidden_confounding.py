"""Bias and coverage of instruments and proxies on the verifier log, with its hidden confounder on."""

from functools import partial

from known_truth import Case, Columns, measure
from verifier.agent_log import COVARIATES, generate

PLAIN = "estimate --treatment verifier --outcome success"
ADJUSTED = f"{PLAIN} --adjust {COVARIATES}"
PROXIES = f"{ADJUSTED} --treatment-proxy proxy_z --outcome-proxy proxy_w"


def verifier_log(target: str, rows: int, seed: int) -> tuple[Columns, float]:
    log, _, truth = generate(rows, seed, hidden=1.0)
    return log, truth[target]


def main() -> None:
    everyone, compliers = partial(verifier_log, "ate"), partial(verifier_log, "late")
    cases = [
        Case("covariates alone", 3000, everyone, ADJUSTED),
        Case("one proxy as a covariate", 3000, everyone, f"{ADJUSTED},proxy_w"),
        Case("proxies, doubly robust", 3000, everyone, PROXIES),
        Case("proxies, 2SLS", 3000, everyone, f"{PROXIES} --proxy-method 2sls"),
        Case("instrument, Wald", 3000, compliers, f"{PLAIN} --instrument flag"),
        Case("instrument, doubly robust", 3000, compliers, f"{ADJUSTED} --instrument flag"),
        Case("instrument, Wald, small log", 400, compliers, f"{PLAIN} --instrument flag"),
    ]
    measure(cases, __doc__)


if __name__ == "__main__":
    main()
