"""Times `elsewise graph` on graphs of 200 nodes, from the file to the adjustment sets and instruments."""

import json
import os
import random
import resource
import subprocess


def random_graph(edge_chance: float, latent_chance: float, seed: int) -> str:
    draw = random.Random(seed)
    edges = [f"v{a} -> v{b}" for b in range(200) for a in range(b) if draw.random() < edge_chance]
    latent = [f"v{a} [latent]" for a in range(150) if draw.random() < latent_chance]
    return "\n".join([*edges, *latent, "v150 -> v199", "v150 [exposure]", "v199 [outcome]"])


def ladder() -> str:
    """It has 2^99 minimal adjustment sets."""
    return "t [exposure]; y [outcome]; t -> y\n" + "\n".join(f"t <- a{i} -> b{i} -> y" for i in range(99))


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    graphs = {
        f"{edges:.0%} of edges, {latent:.0%} latent": [
            random_graph(edges, latent, seed) for seed in range(10)
        ]
        for edges in (0.02, 0.1, 0.5)
        for latent in (0, 0.1)
    } | {"2^99 minimal sets": [ladder()]}
    print(f"{'graph':28}{'most sets listed':>18}{'slowest, CPU ms':>18}")
    for name, texts in graphs.items():
        slowest, most = 0.0, 0
        for text in texts:
            start = children_seconds()
            command = [os.environ["ELSEWISE_BINARY"], "graph", "-", "--json", "--max-sets", "1000"]
            done = subprocess.run(command, input=text, capture_output=True, text=True)
            slowest = max(slowest, children_seconds() - start)
            most = max(most, len(json.loads(done.stdout)["adjustment_sets"]))
        print(f"{name:28}{most:18}{1000 * slowest:18.0f}")


if __name__ == "__main__":
    main()
