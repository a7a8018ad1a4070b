import sys

from stats import median

for values, expected in ([3.0, 1.0, 2.0], 2.0), ([4.0, 1.0, 3.0, 2.0], 2.5):
    if median(values) != expected:
        sys.exit(f"median({values}) is {median(values)}, not {expected}")
